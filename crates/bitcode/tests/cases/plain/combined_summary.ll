; A combined summary, which has no IR.
^0 = module: (path: "b.o", hash: (1, 2, 3, 4, 5))
^1 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))
^2 = gv: (guid: 101, summaries: (function: (module: ^0, flags: (linkage: weak_odr, visibility: hidden, notEligibleToImport: 1, live: 0, dsoLocal: 1, canAutoHide: 0, importType: declaration), insts: 77, funcFlags: (readNone: 1, readOnly: 0, noRecurse: 1, returnDoesNotAlias: 0, noInline: 0, alwaysInline: 0, noUnwind: 1, mayThrow: 0, hasUnknownCall: 0, mustBeUnreachable: 1), calls: ((callee: ^3, hotness: hot), (callee: ^6, tail: 1)), typeIdInfo: (typeTests: (^9, 555), typeTestAssumeVCalls: (vFuncId: (^9, offset: 16), vFuncId: (guid: 556, offset: 24)), typeCheckedLoadVCalls: (vFuncId: (^10, offset: 32)), typeTestAssumeConstVCalls: ((vFuncId: (^9, offset: 16), args: (42, 43)), (vFuncId: (^9, offset: 24))), typeCheckedLoadConstVCalls: ((vFuncId: (^9, offset: 8), args: (44)))), params: ((param: 0, offset: [0, 5]), (param: 2, offset: [-3, 7], calls: ((callee: ^3, param: 4, offset: [-1, 9])))), refs: (writeonly ^4, readonly ^5, ^3))))
^3 = gv: (guid: 102, summaries: (function: (module: ^1, flags: (linkage: internal), insts: 1, callsites: ((callee: ^2, clones: (0, 1), stackIds: (8632435727821051414, 7)), (callee: ^8, clones: (0), stackIds: ())), allocs: ((versions: (none, cold), memProf: ((type: notcold, stackIds: ()), (type: cold, stackIds: ())))))))
^4 = gv: (guid: 103, summaries: (variable: (module: ^0, flags: (linkage: common, live: 1), varFlags: (readonly: 1, writeonly: 0, constant: 1), vTableFuncs: ((virtFunc: ^3, offset: 16)), refs: (^3))))
^5 = gv: (guid: 104, summaries: (variable: (module: ^0, flags: (linkage: appending, canAutoHide: 1), varFlags: (readonly: 0, writeonly: 1))))
^6 = gv: (guid: 105, summaries: (alias: (module: ^0, flags: (linkage: private), aliasee: ^2)))
^8 = gv: (guid: 107, summaries: (function: (module: ^1, flags: (linkage: external), insts: 2)))
^9 = typeid: (name: "_ZTS1A", summary: (typeTestRes: (kind: allOnes, sizeM1BitWidth: 7, alignLog2: 1, sizeM1: 2, bitMask: 3, inlineBits: 4), wpdResolutions: ((offset: 0, wpdRes: (kind: branchFunnel)), (offset: 8, wpdRes: (kind: singleImpl, singleImplName: "impl")), (offset: 16, wpdRes: (kind: indir, resByArg: (args: (1, 2), byArg: (kind: virtualConstProp, info: 5, byte: 2, bit: 3), args: (3), byArg: (kind: uniformRetVal, info: 1)))))))
^10 = typeid: (name: "_ZTS1B", summary: (typeTestRes: (kind: unknown, sizeM1BitWidth: 0)))
^12 = flags: 8
^13 = blockcount: 1888
