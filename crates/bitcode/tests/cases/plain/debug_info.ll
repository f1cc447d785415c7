; Every class of debug-info node with every field, and every sort of debug record.
@g = global i32 0, !dbg !30
define void @f(i32 %x) !dbg !20 {
  %a = alloca i32, !DIAssignID !50
  #dbg_value(i32 %x, !21, !DIExpression(), !22)
  #dbg_value(i32 %y, !21, !DIExpression(), !22)
  #dbg_value(i32 77, !21, !DIExpression(), !22)
  #dbg_value(!DIArgList(i32 %x, i32 78), !21, !DIExpression(), !22)
  #dbg_assign(i32 %x, !21, !DIExpression(), !50, ptr %a, !DIExpression(DW_OP_deref), !22)
  #dbg_label(!23, !22)
  #dbg_declare(ptr %a, !37, !DIExpression(), !38)
  #dbg_declare_value(i32 %x, !37, !DIExpression(), !38)
  #dbg_value(!{}, !37, !DIExpression(DW_OP_LLVM_fragment, 0, 8), !38)
  %y = add i32 %x, 1, !dbg !22
  call void @f(i32 1), !dbg !22
  ret void, !dbg !38
}
!llvm.dbg.cu = !{!0, !36}
!llvm.module.flags = !{!99}
!99 = !{i32 2, !"Debug Info Version", i32 3}
!all = !{!2,!3,!4,!5,!6,!7,!8,!9,!10,!11,!12,!13,!14,!15,!16,!17,!18,!19,!24,!25,!26,!27,!28,!29,!32,!33, !35, !36}
!0 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_Rust, sourceLanguageVersion: 77, file: !1, producer: "producer", isOptimized: true, flags: "flags", runtimeVersion: 101, splitDebugFilename: "sdf", emissionKind: LineTablesOnly, enums: !{!34}, retainedTypes: !{!2}, globals: !{!30}, imports: !{!16}, macros: !{!18}, dwoId: 102, splitDebugInlining: false, debugInfoForProfiling: true, nameTableKind: Apple, rangesBaseAddress: true, sysroot: "sysroot", sdk: "sdk")
!1 = !DIFile(filename: "filename", directory: "dir", checksumkind: CSK_MD5, checksum: "00000000000000000000000000000000", source: "source")
!2 = !DIBasicType(name: "bt", size: 101, align: 102, encoding: DW_ATE_float, num_extra_inhabitants: 103, flags: DIFlagBigEndian, dataSize: 104)
!3 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "dt", file: !1, line: 101, scope: !20, baseType: !2, size: 102, align: 103, offset: 104, flags: DIFlagPublic, dwarfAddressSpace: 105, annotations: !{!1})
!4 = !DICompositeType(tag: DW_TAG_array_type, name: "ct", file: !1, line: 101, scope: !20, baseType: !2, size: 102, align: 103, offset: 104, flags: DIFlagPublic, elements: !{!5}, runtimeLang: DW_LANG_C99, vtableHolder: !3, templateParams: !{!10}, identifier: "id", dataLocation: !DIExpression(DW_OP_constu, 1), associated: !DIExpression(DW_OP_constu, 2), allocated: !DIExpression(DW_OP_constu, 3), rank: !DIExpression(DW_OP_constu, 4), annotations: !{!1}, num_extra_inhabitants: 105, specification: !34, enumKind: DW_APPLE_ENUM_KIND_Open, bitStride: i32 106)
!5 = !DISubrange(count: 101, lowerBound: 102, stride: 103)
!6 = !DISubrangeType(name: "srt", file: !1, line: 101, scope: !20, size: 102, align: 103, flags: DIFlagPublic, baseType: !2, lowerBound: i64 104, upperBound: i64 105, stride: i64 106, bias: i64 107)
!7 = !DIFixedPointType(name: "fp", size: 101, align: 102, encoding: DW_ATE_signed_fixed, flags: DIFlagPublic, kind: Rational, numerator: -103, denominator: -104)
!8 = !DIFixedPointType(name: "fp2", size: 101, encoding: DW_ATE_signed_fixed, kind: Decimal, factor: -4)
!9 = !DIStringType(name: "st", stringLength: !21, stringLengthExpression: !DIExpression(DW_OP_constu, 1), stringLocationExpression: !DIExpression(DW_OP_constu, 2), size: 101, align: 102, encoding: DW_ATE_float)
!10 = !DITemplateTypeParameter(name: "ttp", type: !2, defaulted: true)
!11 = !DITemplateValueParameter(name: "tvp", type: !2, defaulted: true, value: i32 1)
!12 = !DIEnumerator(name: "en", value: -101)
!13 = !DINamespace(name: "ns", scope: !20, exportSymbols: true)
!14 = !DIModule(scope: !20, name: "mod", configMacros: "cm", includePath: "ip", apinotes: "an", file: !1, line: 101, isDecl: true)
!15 = !DIObjCProperty(name: "op", file: !1, line: 101, setter: "setter", getter: "getter", attributes: 102, type: !2)
!16 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "ie", scope: !13, entity: !14, file: !1, line: 101, elements: !{})
!17 = !DIMacro(type: DW_MACINFO_define, line: 101, name: "mn", value: "mv")
!18 = !DIMacroFile(line: 101, file: !1, nodes: !{!17})
!19 = !DICommonBlock(scope: !20, declaration: !31, name: "cb", file: !1, line: 101)
!20 = distinct !DISubprogram(name: "sp", linkageName: "ln", scope: !13, file: !1, line: 101, type: !24, scopeLine: 102, containingType: !2, virtualIndex: 103, thisAdjustment: -104, flags: DIFlagPublic, spFlags: DISPFlagDefinition, unit: !0, templateParams: !{!10}, retainedNodes: !{!21}, thrownTypes: !{!2}, annotations: !{!1}, targetFuncName: "tfn", keyInstructions: true)
!21 = !DILocalVariable(name: "lv", arg: 1, scope: !20, file: !1, line: 101, type: !2, flags: DIFlagPublic, align: 102, annotations: !{!1})
!22 = !DILocation(line: 101, column: 102, scope: !20, isImplicitCode: true, atomGroup: 103, atomRank: 4)
!23 = !DILabel(scope: !20, name: "lab", file: !1, line: 101, column: 102, isArtificial: true, coroSuspendIdx: 103)
!24 = !DISubroutineType(flags: DIFlagPublic, cc: DW_CC_nocall, types: !{null})
!25 = !GenericDINode(tag: 3, header: "hdr", operands: {!1, null})
!26 = !DIGenericSubrange(count: !21, lowerBound: 2, stride: 3)
!27 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !3, ptrAuthKey: 2, ptrAuthIsAddressDiscriminated: true, ptrAuthExtraDiscriminator: 1234, ptrAuthIsaPointer: true, ptrAuthAuthenticatesNullValues: true)
!28 = !DILabel(scope: !20, name: "lab2", file: !1, line: 101)
!29 = !DIEnumerator(name: "en2", value: 18446744073709551615, isUnsigned: true)
!30 = !DIGlobalVariableExpression(var: !31, expr: !DIExpression())
!31 = distinct !DIGlobalVariable(name: "gv", linkageName: "gln", scope: !13, file: !1, line: 101, type: !2, isLocal: true, isDefinition: false, templateParams: !{!10}, align: 102, annotations: !{!1})
!32 = !DILexicalBlockFile(scope: !33, file: !1, discriminator: 101)
!33 = !DILexicalBlock(scope: !20, file: !1, line: 101, column: 102)
!34 = !DICompositeType(tag: DW_TAG_enumeration_type)
!50 = distinct !DIAssignID()
!35 = !DIDerivedType(tag: DW_TAG_member, baseType: !2, size: !21, offset: 8, extraData: i32 1)
!36 = distinct !DICompileUnit(language: DW_LANG_C11, file: !DIFile(filename: "a", directory: "", source: ""))
!37 = !DILocalVariable(scope: !33)
!38 = !DILocation(line: 4294967295, column: 65535, scope: !32, inlinedAt: !39)
!39 = distinct !DILocation(line: 0, scope: !20)
