; Every class of debug-info node, every field and every debug record.
@g = global i32 0, !dbg !20

define void @f(i32 %x) !dbg !3 {
  %slot = alloca i32, !DIAssignID !7
    #dbg_value(i32 %late, !4, !DIExpression(), !5)
    #dbg_value(!DIArgList(i32 %x, i32 1), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !5)
    #dbg_value(!{}, !4, !DIExpression(DW_OP_LLVM_convert, 8, DW_ATE_signed, DW_OP_LLVM_fragment, 0, 8), !5)
    #dbg_declare(ptr %slot, !4, !DIExpression(DW_OP_plus_uconst, 6), !5)
    #dbg_declare_value(i32 %x, !4, !DIExpression(), !5)
    #dbg_assign(i32 poison, !4, !DIExpression(), !7, ptr %slot, !DIExpression(), !5)
    #dbg_label(!6, !DILocation(scope: !3))
  %late = add i32 %x, 1, !dbg !DILocation(scope: !8, line: 2, inlinedAt: !5)
  ret void, !dbg !5
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1, !9}
!all = !{!10, !11, !12, !13, !14, !15, !16, !17, !18, !19, !21, !22, !23, !24, !25, !26, !27, !28, !29, !30, !31, !32, !33, !34, !35, !36, !DIExpression()}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, producer: "p", isOptimized: true, flags: "-g", runtimeVersion: 2, splitDebugFilename: "a.dwo", emissionKind: FullDebug, enums: !{}, retainedTypes: !{!10}, globals: !{!20}, imports: !{!29}, macros: !{!28}, dwoId: 18446744073709551615, splitDebugInlining: false, debugInfoForProfiling: true, nameTableKind: None, rangesBaseAddress: true, sysroot: "/", sdk: "s")
!2 = !DIFile(filename: "a.c", directory: "", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f", source: "")
!3 = distinct !DISubprogram(name: "f", linkageName: "_f", scope: !2, file: !2, line: 1, type: !17, scopeLine: 2, containingType: !15, virtualIndex: 3, thisAdjustment: -8, flags: DIFlagPrototyped | DIFlagPublic, spFlags: DISPFlagDefinition | DISPFlagPureVirtual, unit: !1, templateParams: !{!25}, declaration: !36, retainedNodes: !{!4}, thrownTypes: !{!10}, annotations: !{}, targetFuncName: "g", keyInstructions: true)
!4 = !DILocalVariable(name: "x", arg: 1, scope: !3, file: !2, line: 1, type: !10, flags: DIFlagArtificial, align: 8, annotations: !{})
!5 = !DILocation(line: 4294967295, column: 65535, scope: !3, isImplicitCode: true, atomGroup: 9, atomRank: 2)
!6 = !DILabel(scope: !3, name: "l", file: !2, line: 0, column: 2, isArtificial: true, coroSuspendIdx: 0)
!7 = distinct !DIAssignID()
!8 = !DILexicalBlockFile(scope: !DILexicalBlock(scope: !3, file: !2, line: 1, column: 2), file: !2, discriminator: 0)
!9 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C, sourceLanguageVersion: 201112, file: !2)
!10 = !DIBasicType(name: "int", size: 32, align: 32, dataSize: 31, encoding: DW_ATE_signed, num_extra_inhabitants: 1, flags: DIFlagBigEndian)
!11 = !DIFixedPointType(name: "q", size: 8, align: 8, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: -1, denominator: 36893488147419103232)
!12 = !DIStringType(name: "s", stringLength: !4, stringLengthExpression: !DIExpression(), stringLocationExpression: !DIExpression(), size: 8, align: 8, encoding: DW_ATE_ASCII)
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "p", scope: !2, file: !2, line: 1, baseType: null, size: !4, align: 8, offset: 8, flags: 2097152 | DIFlagVirtualInheritance, extraData: i64 1, dwarfAddressSpace: 0, annotations: !{})
!14 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !13, ptrAuthKey: 2, ptrAuthIsAddressDiscriminated: true, ptrAuthExtraDiscriminator: 7, ptrAuthIsaPointer: true, ptrAuthAuthenticatesNullValues: true)
!15 = !DICompositeType(tag: DW_TAG_array_type, name: "a", scope: !2, file: !2, line: 1, baseType: !10, size: 8, align: 8, offset: 8, num_extra_inhabitants: 2, flags: DIFlagFwdDecl, elements: !{!18}, runtimeLang: DW_LANG_Swift, vtableHolder: !10, templateParams: !{}, identifier: "id", dataLocation: !DIExpression(), associated: !4, allocated: !4, rank: 0, annotations: !{}, specification: !10, enumKind: DW_APPLE_ENUM_KIND_Closed, bitStride: i64 3)
!16 = !DISubrangeType(name: "r", scope: !2, file: !2, line: 1, size: 8, align: 8, baseType: !10, lowerBound: i64 -1, upperBound: !4, stride: 0, bias: 1)
!17 = !DISubroutineType(flags: DIFlagLValueReference, cc: DW_CC_LLVM_Swift, types: !{null, !10})
!18 = !DISubrange(count: -1, lowerBound: 0, stride: !4)
!19 = !DIGenericSubrange(lowerBound: -2, upperBound: !4, stride: 0)
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "g", linkageName: "_g", scope: !1, file: !2, line: 1, type: !10, isLocal: true, isDefinition: false, declaration: !13, templateParams: !{}, align: 8, annotations: !{})
!22 = !DIEnumerator(name: "max", value: 18446744073709551615, isUnsigned: true)
!23 = !DIEnumerator(name: "min", value: -170141183460469231731687303715884105728)
!24 = !DINamespace(name: "n", scope: null, exportSymbols: true)
!25 = !DITemplateTypeParameter(name: "T", type: !10, defaulted: true)
!26 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_template_param, name: "U", type: !10, defaulted: true, value: !"vector")
!27 = !DIMacro(type: DW_MACINFO_define, line: 1, name: "M", value: "1")
!28 = !DIMacroFile(line: 1, file: !2, nodes: !{!27})
!29 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "i", scope: !1, entity: !30, file: !2, line: 1, elements: !{})
!30 = !DIModule(scope: null, name: "m", configMacros: "-D", includePath: "/", apinotes: "n", file: !2, line: 1, isDecl: true)
!31 = !DICommonBlock(scope: !3, declaration: !21, name: "c", file: !2, line: 1)
!32 = !DIObjCProperty(name: "o", file: !2, line: 1, setter: "set", getter: "get", attributes: 7, type: !10)
!33 = !GenericDINode(tag: 65535, header: "h", operands: {!2, null, !"s"})
!34 = !DIFixedPointType(name: "d", encoding: DW_ATE_unsigned_fixed, kind: Decimal, factor: -2)
!35 = !DICompositeType(tag: DW_TAG_variant_part, discriminator: !DIDerivedType(tag: DW_TAG_member, baseType: !10))
!36 = !DISubprogram(name: "f", isLocal: true, isDefinition: false, isOptimized: true, virtuality: DW_VIRTUALITY_virtual)
