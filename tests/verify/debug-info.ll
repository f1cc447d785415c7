; Debug-info nodes. A fault is an error only where LLVM could not drop the node. LLVM must refuse each case too.
; RUN: llvm-as-22 -disable-output %s 2>/dev/null || palisade verify %s
; STATUS: 1

; --- tag
!named = !{!0}
!0 = !DIBasicType(tag: DW_TAG_member)
; STDERR: tag.ll:2:1: error: in !named: in !DIBasicType: the tag 0xd does not belong to this class

; --- base-type
!named = !{!0}
!0 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !{})
; STDERR: base-type.ll:2:1: error: in !named: in !DIDerivedType: baseType must be a type

; --- address-space
!named = !{!0}
!0 = !DIDerivedType(tag: DW_TAG_typedef, baseType: null, dwarfAddressSpace: 1)
; STDERR: address-space.ll:2:1: error: in !named: in !DIDerivedType: only a pointer or a reference has an address space

; --- set-of-floats
!named = !{!0}
!0 = !DIDerivedType(tag: DW_TAG_set_type, baseType: !DIBasicType(encoding: DW_ATE_float))
; STDERR: set-of-floats.ll:2:1: error: in !named: in !DIDerivedType: a set must be of an integer or an enumeration

; --- array-without-base
!named = !{!0}
!0 = !DICompositeType(tag: DW_TAG_array_type)
; STDERR: array-without-base.ll:2:1: error: in !named: in !DICompositeType: an array needs a baseType

; --- null-element
!named = !{!0}
!0 = !DICompositeType(tag: DW_TAG_structure_type, elements: !{null})
; STDERR: null-element.ll:2:1: error: in !named: in !DICompositeType: each operand of elements must be present

; --- template-parameters
!named = !{!0}
!0 = !DICompositeType(tag: DW_TAG_structure_type, templateParams: !{!{}})
; STDERR: template-parameters.ll:2:1: error: in !named: in !DICompositeType: each operand of templateParams must be a !DITemplateTypeParameter or !DITemplateValueParameter

; --- rank-of-structure
!named = !{!0}
!0 = !DICompositeType(tag: DW_TAG_structure_type, rank: 1)
; STDERR: rank-of-structure.ll:2:1: error: in !named: in !DICompositeType: only an array has the field rank

; --- vector-elements
!named = !{!0}
!0 = !DICompositeType(tag: DW_TAG_array_type, baseType: !DIBasicType(), flags: DIFlagVector)
; STDERR: vector-elements.ll:2:1: error: in !named: in !DICompositeType: a vector must have one element, a subrange

; --- both-references
!named = !{!0}
!0 = !DISubroutineType(types: !{}, flags: DIFlagLValueReference | DIFlagRValueReference)
; STDERR: both-references.ll:2:1: error: in !named: in !DISubroutineType: DIFlagLValueReference and DIFlagRValueReference exclude each other

; --- count-and-bound
!named = !{!0}
!0 = !DISubrange(count: 1, upperBound: 1)
; STDERR: count-and-bound.ll:2:1: error: in !named: in !DISubrange: count and upperBound exclude each other

; --- bound-string
!named = !{!0}
!0 = !DISubrange(lowerBound: !"one")
; STDERR: bound-string.ll:2:1: error: in !named: in !DISubrange: lowerBound must be a number, a variable or an expression

; --- generic-subrange
!named = !{!0}
!0 = !DIGenericSubrange(count: 1, stride: 1)
; STDERR: generic-subrange.ll:2:1: error: in !named: in !DIGenericSubrange: lowerBound and stride are both needed

; --- checksum
!named = !{!0}
!0 = !DIFile(filename: "a", directory: "", checksumkind: CSK_MD5, checksum: "00")
; STDERR: checksum.ll:2:1: error: in !named: in !DIFile: the checksum must be 32 hexadecimal digits

; --- unlisted-unit
!named = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: "a", directory: ""))
; STDERR: unlisted-unit.ll:2:1: error: in !named: in !DICompileUnit: a unit must be listed in !llvm.dbg.cu, and the flag "Debug Info Version" must be 3

; --- definition-without-unit
!named = !{!0}
!0 = distinct !DISubprogram(spFlags: DISPFlagDefinition)
; STDERR: definition-without-unit.ll:2:1: error: in !named: in !DISubprogram: a definition must be distinct, and have a unit

; --- line-without-file
!named = !{!0}
!0 = !DISubprogram(line: 1, spFlags: 0)
; STDERR: line-without-file.ll:2:1: error: in !named: in !DISubprogram: a line needs a file

; --- block-in-type
!named = !{!0}
!0 = !DILexicalBlock(scope: !DIBasicType())
; STDERR: block-in-type.ll:2:1: error: in !named: in !DILexicalBlock: scope must be a subprogram or a block

; --- location-in-declaration
!named = !{!0}
!0 = !DILocation(scope: !DISubprogram(spFlags: 0))
; STDERR: location-in-declaration.ll:2:1: error: in !named: in !DILocation: the scope must be a definition

; --- variable-without-type
!named = !{!0}
!0 = !DIGlobalVariable(name: "a")
; STDERR: variable-without-type.ll:2:1: error: in !named: in !DIGlobalVariable: a definition needs a type

; --- fragment-too-large
!named = !{!0}
!0 = !DIGlobalVariableExpression(var: !DIGlobalVariable(name: "a", type: !DIBasicType(size: 8)), expr: !DIExpression(DW_OP_LLVM_fragment, 4, 8))
; STDERR: fragment-too-large.ll:2:1: error: in !named: in !DIGlobalVariableExpression: a fragment must be a proper part of its variable

; --- fragment-not-last
!named = !{!0}
!0 = !DIExpression(DW_OP_LLVM_fragment, 0, 8, DW_OP_deref)
; STDERR: fragment-not-last.ll:2:1: error: in !named: in !DIExpression: a fragment must come last

; --- missing-operand
!named = !{!0}
!0 = !DIExpression(DW_OP_plus_uconst)
; STDERR: missing-operand.ll:2:1: error: in !named: in !DIExpression: the last operation lacks an operand

; --- late-entry-value
!named = !{!0}
!0 = !DIExpression(DW_OP_deref, DW_OP_LLVM_entry_value, 1)
; STDERR: late-entry-value.ll:2:1: error: in !named: in !DIExpression: an entry value must come first, and cover one operation

; --- imported-tag
!named = !{!0}
!0 = !DIImportedEntity(tag: DW_TAG_member, scope: null)
; STDERR: imported-tag.ll:2:1: error: in !named: in !DIImportedEntity: the tag 0xd does not belong to this class
