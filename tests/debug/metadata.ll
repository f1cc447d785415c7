; Metadata that a front end seldom makes.
; RUN: palisade compile %s -o module.o 2>&1 && llvm-dwarfdump-22 module.o

; --- expressions
declare void @use(i64)
define void @f(i64 %x) !dbg !3 {
    #dbg_value(i64 %x, !10, !DIExpression(DW_OP_constu, 3, DW_OP_shr, DW_OP_stack_value), !4)
    #dbg_value(i64 %x, !11, !DIExpression(DW_OP_LLVM_convert, 8, DW_ATE_signed, DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value), !4)
    #dbg_value(i64 5, !12, !DIExpression(DW_OP_LLVM_fragment, 32, 16), !4)
    #dbg_value(i64 %x, !13, !DIExpression(DW_OP_constu, 3, DW_OP_shr, DW_OP_stack_value), !4)
  call void @use(i64 %x), !dbg !4
  call void @use(i64 %x), !dbg !4
  ret void, !dbg !4
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "f.c", directory: "")
!3 = distinct !DISubprogram(name: "f", file: !2, line: 1, type: !DISubroutineType(types: !{}), unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 2, scope: !3)
!5 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = !DILocalVariable(name: "shifted", scope: !3, type: !5)
!11 = !DILocalVariable(name: "extended", scope: !3, type: !6)
!12 = !DILocalVariable(name: "piece", scope: !3, type: !5)
!13 = !DILocalVariable(name: "untrue", scope: !3, type: !6)
; CHECK: "shifted"
; CHECK: DW_OP_constu 0x3, DW_OP_shr, DW_OP_stack_value
; CHECK: "extended"
; CHECK: DW_OP_const1u 0x38, DW_OP_shl, DW_OP_const1u 0x38, DW_OP_shra
; CHECK: "piece"
; CHECK: DW_OP_piece 0x4, DW_OP_consts +5, DW_OP_stack_value, DW_OP_piece 0x2
; CHECK: "untrue"
; CHECK-NOT: DW_AT_location

; --- cycles
declare void @use(i64)
define void @f(i64 %x) !dbg !3 {
    #dbg_value(i64 1, !10, !DIExpression(), !4)
  call void @use(i64 %x), !dbg !4
  call void @use(i64 %x), !dbg !4
  ret void, !dbg !4
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "f.c", directory: "")
!3 = distinct !DISubprogram(name: "f", file: !2, line: 1, type: !DISubroutineType(types: !{}), unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 2, scope: !3)
!5 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "outer", scope: !6, size: 64, elements: !{!5, !7})
!6 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "inner\00cut", scope: !5, size: 64)
!7 = distinct !DICompositeType(tag: DW_TAG_variant_part, elements: !{!7})
!10 = !DILocalVariable(name: "looped", scope: !3, type: !5)
; CHECK: "looped"
; CHECK: DW_AT_name ("inner")
; CHECK: DW_AT_name ("outer")
; CHECK: DW_TAG_variant_part

; --- broken
declare void @use(i64)
define void @f(i64 %x) !dbg !3 {
  call void @use(i64 0), !dbg !DILocation(line: 3, scope: !5)
  call void @use(i64 %x), !dbg !4
  call void @use(i64 %x), !dbg !4
  ret void, !dbg !4
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "f.c", directory: "")
!3 = distinct !DISubprogram(name: "f", file: !2, line: 1, type: !DISubroutineType(types: !{}), unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 2, scope: !3)
!5 = distinct !DILexicalBlock(scope: !5)
; CHECK: warning: debug information is dropped: in @f: a scope lies within itself
; CHECK-NOT: DW_TAG

; --- deep
; RUN: seq 10 20009 | awk '{ print "!" $1 " = distinct !DILexicalBlock(scope: !" ($1 == 20009 ? 3 : $1 + 1) ")\n!" $1 + 20000 " = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: " ($1 == 20009 ? "null" : "!" $1 + 20001) ")" }' | cat %s - | palisade compile - -o module.o && readelf -wi module.o | grep -c 'DW_TAG_pointer_type\|DW_TAG_lexical_block'
define void @f() !dbg !3 {
    #dbg_value(ptr null, !DILocalVariable(name: "pointer", scope: !19010, type: !20010), !DIExpression(), !4)
  ret void, !dbg !4
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "f.c", directory: "")
!3 = distinct !DISubprogram(name: "f", file: !2, line: 1, type: !DISubroutineType(types: !{}), unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 2, scope: !10)
; STDOUT: 21000
