; Types of operands and results. LLVM must refuse each case too.
; RUN: llvm-as-22 -disable-output %s 2>/dev/null || palisade verify %s
; STATUS: 1

; --- return-type
define i32 @f(i64 %l) {
  ret i64 %l
}
; STDERR: return-type.ll:2:3: error: in @f: %l has type i64, but is used as i32

; --- return-nothing
define i32 @f() {
  ret void
}
; STDERR: return-nothing.ll:2:3: error: in @f: the function must return i32

; --- add-floats
define void @f(float %x) {
  add float %x, %x
  ret void
}
; STDERR: add-floats.ll:2:3: error: in @f: add does not apply to float

; --- fadd-integers
define void @f(i32 %i) {
  fadd i32 %i, %i
  ret void
}
; STDERR: fadd-integers.ll:2:3: error: in @f: fadd does not apply to i32

; --- fneg-integer
define void @f(i32 %i) {
  fneg i32 %i
  ret void
}
; STDERR: fneg-integer.ll:2:3: error: in @f: fneg does not apply to i32

; --- icmp-floats
define void @f(float %x) {
  icmp eq float %x, %x
  ret void
}
; STDERR: icmp-floats.ll:2:3: error: in @f: icmp does not apply to float

; --- fcmp-integers
define void @f(i32 %i) {
  fcmp oeq i32 %i, %i
  ret void
}
; STDERR: fcmp-integers.ll:2:3: error: in @f: fcmp does not apply to i32

; --- trunc-wider
define void @f(i32 %i) {
  trunc i32 %i to i64
  ret void
}
; STDERR: trunc-wider.ll:2:3: error: in @f: cannot trunc i32 to i64

; --- zext-same
define void @f(i32 %i) {
  zext i32 %i to i32
  ret void
}
; STDERR: zext-same.ll:2:3: error: in @f: cannot zext i32 to i32

; --- fpext-same-width
define void @f() {
  fpext half 1.0 to bfloat
  ret void
}
; STDERR: fpext-same-width.ll:2:3: error: in @f: cannot fpext half to bfloat

; --- cast-lanes
define void @f(<4 x i32> %v) {
  sext <4 x i32> %v to <2 x i64>
  ret void
}
; STDERR: cast-lanes.ll:2:3: error: in @f: cannot sext <4 x i32> to <2 x i64>

; --- bitcast-size
define void @f(i32 %i) {
  bitcast i32 %i to i64
  ret void
}
; STDERR: bitcast-size.ll:2:3: error: in @f: cannot bitcast i32 to i64

; --- bitcast-pointer-to-integer
define void @f(ptr %p) {
  bitcast ptr %p to i64
  ret void
}
; STDERR: bitcast-pointer-to-integer.ll:2:3: error: in @f: cannot bitcast ptr to i64

; --- bitcast-address-space
define void @f(ptr %p) {
  bitcast ptr %p to ptr addrspace(1)
  ret void
}
; STDERR: bitcast-address-space.ll:2:3: error: in @f: cannot bitcast ptr to ptr addrspace(1)

; --- bitcast-aggregate
define void @f({ i32, i8 } %s) {
  bitcast { i32, i8 } %s to { i32, i8 }
  ret void
}
; STDERR: bitcast-aggregate.ll:2:3: error: in @f: cannot bitcast { i32, i8 } to { i32, i8 }

; --- addrspacecast-same
define void @f(ptr %p) {
  addrspacecast ptr %p to ptr
  ret void
}
; STDERR: addrspacecast-same.ll:2:3: error: in @f: cannot addrspacecast ptr to ptr

; --- ptrtoaddr-width
define void @f(ptr %p) {
  ptrtoaddr ptr %p to i32
  ret void
}
; STDERR: ptrtoaddr-width.ll:2:3: error: in @f: cannot ptrtoaddr ptr to i32

; --- select-condition
define void @f(i32 %i) {
  select i32 %i, i32 1, i32 2
  ret void
}
; STDERR: select-condition.ll:2:3: error: in @f: i32 cannot be the condition of a select of i32

; --- select-lanes
define void @f(<4 x i1> %m) {
  select <4 x i1> %m, i32 1, i32 2
  ret void
}
; STDERR: select-lanes.ll:2:3: error: in @f: <4 x i1> cannot be the condition of a select of i32

; --- select-tokens
define void @f(i1 %c) {
  select i1 %c, token none, token none
  ret void
}
; STDERR: select-tokens.ll:2:3: error: in @f: select cannot choose between tokens

; --- select-fast-math
define void @f(i1 %c) {
  select nnan i1 %c, i32 1, i32 2
  ret void
}
; STDERR: select-fast-math.ll:2:3: error: in @f: a select of type i32 cannot have fast-math flags

; --- gep-base
define void @f(i32 %i) {
  getelementptr i8, i32 %i, i32 1
  ret void
}
; STDERR: gep-base.ll:2:3: error: in @f: getelementptr needs a pointer, not i32

; --- gep-float-index
define void @f(ptr %p, float %x) {
  getelementptr i8, ptr %p, float %x
  ret void
}
; STDERR: gep-float-index.ll:2:3: error: in @f: an index must be an integer, not float

; --- gep-variable-field
define void @f(ptr %p, i32 %i) {
  getelementptr { i32, i8 }, ptr %p, i32 0, i32 %i
  ret void
}
; STDERR: gep-variable-field.ll:2:3: error: in @f: an index into { i32, i8 } must be an i32 constant

; --- gep-wide-field
define void @f(ptr %p) {
  getelementptr { i32, i8 }, ptr %p, i32 0, i64 1
  ret void
}
; STDERR: gep-wide-field.ll:2:3: error: in @f: an index into { i32, i8 } must be an i32 constant

; --- gep-missing-field
define void @f(ptr %p) {
  getelementptr { i32, i8 }, ptr %p, i32 0, i32 2
  ret void
}
; STDERR: gep-missing-field.ll:2:3: error: in @f: { i32, i8 } has no field 2

; --- gep-into-scalar
define void @f(ptr %p) {
  getelementptr i32, ptr %p, i32 0, i32 0
  ret void
}
; STDERR: gep-into-scalar.ll:2:3: error: in @f: getelementptr has an index into i32, which has no members

; --- gep-lanes
define void @f(ptr %p, <4 x i32> %v) {
  getelementptr [2 x i8], ptr %p, <4 x i32> %v, <2 x i32> zeroinitializer
  ret void
}
; STDERR: gep-lanes.ll:2:3: error: in @f: the vectors of a getelementptr differ in length

; --- gep-opaque
%o = type opaque
define void @f(ptr %p) {
  getelementptr %o, ptr %p, i32 1
  ret void
}
; STDERR: gep-opaque.ll:3:3: error: in @f: getelementptr needs a sized type, but %o has no size

; --- gep-scalable-fields
define void @f(ptr %p) {
  getelementptr { <vscale x 1 x i8>, <vscale x 1 x i8> }, ptr %p, i32 0
  ret void
}
; STDERR: gep-scalable-fields.ll:2:3: error: in @f: getelementptr cannot index { <vscale x 1 x i8>, <vscale x 1 x i8> }, which has scalable fields

; --- insertelement-type
define void @f(<4 x i32> %v) {
  insertelement <4 x i32> %v, i8 1, i32 0
  ret void
}
; STDERR: insertelement-type.ll:2:3: error: in @f: cannot insert i8 into <4 x i32>

; --- extractelement-index
define void @f(float %x, <4 x i32> %v) {
  extractelement <4 x i32> %v, float %x
  ret void
}
; STDERR: extractelement-index.ll:2:3: error: in @f: an index must be an integer, not float

; --- shuffle-range
define void @f(<4 x i32> %v) {
  shufflevector <4 x i32> %v, <4 x i32> %v, <2 x i32> <i32 0, i32 8>
  ret void
}
; STDERR: shuffle-range.ll:2:3: error: in @f: each lane of this shufflevector's mask must be poison or a number below 8

; --- shuffle-variable-mask
define void @f(<4 x i32> %v) {
  shufflevector <4 x i32> %v, <4 x i32> %v, <4 x i32> %v
  ret void
}
; STDERR: shuffle-variable-mask.ll:2:3: error: in @f: the mask of a shufflevector must be constant

; --- extractvalue-range
define void @f({ i32, i8 } %s) {
  extractvalue { i32, i8 } %s, 2
  ret void
}
; STDERR: extractvalue-range.ll:2:32: error: in @f: { i32, i8 } has no member 2

; --- insertvalue-type
define void @f({ i32, i8 } %s) {
  insertvalue { i32, i8 } %s, i32 1, 1
  ret void
}
; STDERR: insertvalue-type.ll:2:3: error: in @f: cannot insert i32 where i8 belongs

; --- branch-condition
define void @f(i32 %i) {
  br i32 %i, label %a, label %a
a:
  ret void
}
; STDERR: branch-condition.ll:2:3: error: in @f: %i has type i32, but is used as i1

; --- switch-on-pointer
define void @f(ptr %p) {
  switch ptr %p, label %a []
a:
  ret void
}
; STDERR: switch-on-pointer.ll:2:3: error: in @f: a switch needs an integer, not ptr

; --- switch-repeated-case
define void @f(i32 %i) {
  switch i32 %i, label %a [ i32 1, label %a i32 1, label %a ]
a:
  ret void
}
; STDERR: switch-repeated-case.ll:2:3: error: in @f: the switch has two cases for 1

; --- switch-case-type
define void @f(i32 %i) {
  switch i32 %i, label %a [ i8 1, label %a ]
a:
  ret void
}
; STDERR: switch-case-type.ll:2:3: error: in @f: the constant has type i8, but is used as i32

; --- indirectbr-integer
define void @f(i32 %i) {
  indirectbr i32 %i, [label %a]
a:
  ret void
}
; STDERR: indirectbr-integer.ll:2:3: error: in @f: indirectbr needs a pointer, not i32
