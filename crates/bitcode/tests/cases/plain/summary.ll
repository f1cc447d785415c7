; The summary of one module.
source_filename = "s.c"
@v = global i32 0
@w = internal global i32 0
@al = alias void (), ptr @f
define void @f() { ret void }
define internal void @g() { ret void }
declare void @d()
define void @n() { ret void }
^0 = module: (path: "b.o", hash: (1, 2, 3, 4, 5))
^1 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))
^2 = gv: (name: "f", summaries: (function: (module: ^0, flags: (linkage: weak_odr, visibility: hidden, notEligibleToImport: 1, live: 0, dsoLocal: 1, canAutoHide: 0, importType: declaration), insts: 77, funcFlags: (readNone: 1, readOnly: 0, noRecurse: 1, returnDoesNotAlias: 0, noInline: 0, alwaysInline: 0, noUnwind: 1, mayThrow: 0, hasUnknownCall: 0, mustBeUnreachable: 1), calls: ((callee: ^3, hotness: hot), (callee: ^6, tail: 1), (callee: ^7), (callee: ^14)), typeIdInfo: (typeTests: (554, 555), typeTestAssumeVCalls: (vFuncId: (guid: 554, offset: 16), vFuncId: (guid: 556, offset: 24)), typeCheckedLoadVCalls: (vFuncId: (guid: 553, offset: 32)), typeTestAssumeConstVCalls: ((vFuncId: (guid: 554, offset: 16), args: (42, 43)), (vFuncId: (guid: 554, offset: 24))), typeCheckedLoadConstVCalls: ((vFuncId: (guid: 554, offset: 8), args: (44)))), params: ((param: 0, offset: [0, 5]), (param: 2, offset: [-3, 7], calls: ((callee: ^3, param: 4, offset: [-1, 9])))), refs: (writeonly ^4, readonly ^5, ^3, ^7))))
^3 = gv: (name: "g", summaries: (function: (module: ^0, flags: (linkage: internal), insts: 1, callsites: ((callee: ^2, clones: (0), stackIds: (8632435727821051414, 7))), allocs: ((versions: (none), memProf: ((type: notcold, stackIds: (7, 8)), (type: cold, stackIds: (7, 9))))))))
^4 = gv: (name: "v", summaries: (variable: (module: ^0, flags: (linkage: common, live: 1), varFlags: (readonly: 1, writeonly: 0, constant: 1, vcall_visibility: 1), vTableFuncs: ((virtFunc: ^3, offset: 16)), refs: (^3))))
^5 = gv: (name: "w", summaries: (variable: (module: ^0, flags: (linkage: appending, canAutoHide: 1), varFlags: (readonly: 0, writeonly: 1))))
^6 = gv: (name: "al", summaries: (alias: (module: ^0, flags: (linkage: private), aliasee: ^2)))
^7 = gv: (name: "d")
^8 = gv: (name: "n", summaries: (function: (module: ^0, flags: (linkage: external), insts: 2)))
^11 = typeidCompatibleVTable: (name: "_ZTS1C", summary: ((offset: 16, ^4)))
^12 = flags: 8
^13 = blockcount: 1888
^14 = gv: (guid: 999)
