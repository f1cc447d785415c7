; Attributes and metadata that promise something, and the ABI. The target may not promise more, but may keep what is there.
; RUN: palisade refine %s
; STATUS: 3

; --- byval_of_a_reading_call
declare i32 @f(ptr byval(i32)) memory(argmem: read) nounwind willreturn
define i32 @src() {
  %a = alloca i32
  store i32 0, ptr %a
  %r = call i32 @f(ptr byval(i32) %a)
  ret i32 %r
}
define i32 @tgt() {
  %a = alloca i32
  %r = call i32 @f(ptr byval(i32) %a)
  ret i32 %r
}
; CHECK: unknown

; --- readonly_through_a_result
target datalayout = "p:8:8"
declare ptr @id(ptr readonly) memory(none) nounwind willreturn
define void @src(ptr %p) {
  %q = call ptr @id(ptr %p)
  store i32 1, ptr %q
  ret void
}
define void @tgt(ptr readonly %p) {
  %q = call ptr @id(ptr %p)
  store i32 1, ptr %q
  ret void
}
; CHECK: the target limits a pointer that goes into the call of @id

; --- noalias_tells_equal_pointers_apart
target datalayout = "p:32:32"
define i32 @src(ptr noalias dereferenceable(4) %p, ptr dereferenceable(4) %q) {
  %c = icmp eq ptr %p, %q
  br i1 %c, label %t, label %f
t:
  store i32 1, ptr %p, align 1
  %r = load i32, ptr %p, align 1
  ret i32 %r
f:
  ret i32 0
}
define i32 @tgt(ptr noalias dereferenceable(4) %p, ptr dereferenceable(4) %q) {
  %c = icmp eq ptr %p, %q
  br i1 %c, label %t, label %f
t:
  store i32 1, ptr %p, align 1
  %r = load i32, ptr %q, align 1
  ret i32 %r
f:
  ret i32 0
}
; CHECK: a new access under `noalias`

; --- memory_on_memset
define void @src(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 4, i1 false)
  ret void
}
define void @tgt(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 4, i1 false) memory(none)
  ret void
}
; CHECK: a limit on memory that a known function does not keep

; --- noalias_on_memmove
define void @src(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}
define void @tgt(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr noalias %p, ptr noalias %q, i64 4, i1 false)
  ret void
}
; CHECK: this use of `noalias`

; --- captures_with_ptrtoaddr
define i64 @src(ptr %p) {
  %r = ptrtoaddr ptr %p to i64
  ret i64 %r
}
define i64 @tgt(ptr captures(none) %p) {
  %r = ptrtoaddr ptr %p to i64
  ret i64 %r
}
; CHECK: looks at the address

; --- captures_with_a_null_test
define i1 @src(ptr %p) {
  %r = icmp eq ptr %p, null
  ret i1 %r
}
define i1 @tgt(ptr captures(none) %p) {
  %r = icmp eq ptr %p, null
  ret i1 %r
}
; CHECK: looks at the address

; --- types_of_a_local
define i32 @src(float noundef %x) {
  %a = alloca i32
  store i32 0, ptr %a
  store float %x, ptr %a
  %r = load i32, ptr %a
  ret i32 %r
}
define i32 @tgt(float noundef %x) {
  %a = alloca i32
  store i32 0, ptr %a, !tbaa !3
  store float %x, ptr %a, !tbaa !4
  %r = load i32, ptr %a, !tbaa !3
  ret i32 %r
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
; CHECK: accessing a local as two types

; --- memory_with_malloc
declare ptr @malloc(i64)
define ptr @src() {
  %r = call ptr @malloc(i64 4)
  ret ptr %r
}
define ptr @tgt() memory(none) {
  %r = call ptr @malloc(i64 4)
  ret ptr %r
}
; CHECK: an allocation that outlives

; --- convention
define i32 @src(i32 %x) {
  ret i32 %x
}
define ghccc i32 @tgt(i32 %x) {
  ret i32 %x
}
; CHECK: a change of the calling convention

; --- signext_of_a_call
declare void @f(i8)
define void @src(i8 %x) {
  call void @f(i8 signext %x)
  ret void
}
define void @tgt(i8 %x) {
  call void @f(i8 %x)
  ret void
}
; CHECK: has another form

; --- musttail
declare void @f(...)
define void @src(...) {
  musttail call void (...) @f(...)
  ret void
}
define void @tgt(...) {
  call void (...) @f()
  ret void
}
; CHECK: has another form

; --- bundle
declare void @f(i8)
define void @src(i8 %x) {
  call void @f(i8 %x) ["kcfi"(i32 5)]
  ret void
}
define void @tgt(i8 %x) {
  call void @f(i8 %x)
  ret void
}
; CHECK: an operand bundle is not modelled

; --- readonly_through_memory
declare void @keep(ptr)
declare void @later()
define void @src(ptr %p) {
  call void @keep(ptr readonly %p)
  call void @later()
  ret void
}
define void @tgt(ptr readonly %p) {
  call void @keep(ptr readonly %p)
  call void @later()
  ret void
}
; CHECK: the target limits a pointer

; --- readonly_without_capture
declare void @look(ptr)
define void @src(ptr %p) {
  call void @look(ptr readonly captures(none) %p)
  ret void
}
define void @tgt(ptr readonly %p) {
  call void @look(ptr readonly captures(none) %p)
  ret void
}
; STATUS: 0
; CHECK: proved

; --- argument_memory_through_a_result
declare ptr @id(ptr) memory(none) nounwind willreturn
define void @src(ptr %p) {
  %q = call ptr @id(ptr %p)
  store i8 1, ptr %q
  ret void
}
define void @tgt(ptr %p) memory(write, argmem: none) {
  %q = call ptr @id(ptr %p)
  store i8 1, ptr %q
  ret void
}
; CHECK: the target adds `memory`

; --- noalias_in_a_callee
target datalayout = "p:16:16"
declare void @use(ptr)
define void @src(ptr noalias dereferenceable(4) %p, ptr dereferenceable(4) %q) {
  %c = icmp eq ptr %p, %q
  br i1 %c, label %t, label %f
t:
  call void @use(ptr %p)
  ret void
f:
  ret void
}
define void @tgt(ptr noalias dereferenceable(4) %p, ptr dereferenceable(4) %q) {
  %c = icmp eq ptr %p, %q
  br i1 %c, label %t, label %f
t:
  call void @use(ptr %q)
  ret void
f:
  ret void
}
; CHECK: the target limits a pointer

; --- noalias_through_a_local
define i8 @src(ptr noalias noundef %p) {
  %a = alloca [2 x ptr]
  store ptr %p, ptr %a
  %q = load ptr, ptr %a
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt(ptr noalias noundef %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
; STATUS: 0
; CHECK: proved

; --- readonly_on_memcpy
define void @src(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr nonnull %p, ptr nonnull %q, i64 2, i1 false)
  ret void
}
define void @tgt(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr readonly %p, ptr nonnull %q, i64 2, i1 false)
  ret void
}
; CHECK: a limit on memory

; --- true_attributes_on_memcpy
define void @src(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr nonnull %p, ptr nonnull %q, i64 2, i1 false)
  ret void
}
define void @tgt(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr writeonly captures(none) %p, ptr readonly captures(none) %q, i64 2, i1 false)
  ret void
}
; STATUS: 0
; CHECK: proved

; --- zeroed_malloc
declare ptr @malloc(i64)
define ptr @src() {
  %r = call ptr @malloc(i64 4)
  ret ptr %r
}
define ptr @tgt() {
  %r = call ptr @malloc(i64 4) allockind("alloc,zeroed")
  ret ptr %r
}
; CHECK: this use of `allockind`

; --- true_attributes_of_malloc
declare noalias ptr @malloc(i64) allocsize(0) allockind("alloc,uninitialized")
define ptr @src() {
  %r = call ptr @malloc(i64 4)
  ret ptr %r
}
define ptr @tgt() memory(inaccessiblemem: readwrite) {
  %r = call ptr @malloc(i64 4)
  ret ptr %r
}
; STATUS: 0
; CHECK: proved

; --- flags_of_fabs
declare double @fabs(double)
define double @src(double %x) {
  %r = call double @fabs(double %x)
  ret double %r
}
define double @tgt(double %x) {
  %r = call ninf double @fabs(double %x)
  ret double %r
}
; STATUS: 1
; CHECK: counterexample

; --- null_test_on_both_sides
define i1 @src(ptr captures(none) %p) {
  %c = icmp ne ptr %p, null
  %r = xor i1 %c, true
  ret i1 %r
}
define i1 @tgt(ptr captures(none) %p) {
  %r = icmp eq ptr %p, null
  ret i1 %r
}
; STATUS: 0
; CHECK: proved

; --- types_of_a_variable
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
define i32 @src() {
  %a = alloca i32
  store i32 0, ptr %a
  store i32 1, ptr %a
  %r = load i32, ptr %a
  ret i32 %r
}
define i32 @tgt() {
  %a = alloca i32
  store i32 0, ptr %a, !tbaa !3
  store i32 1, ptr %a, !tbaa !4
  %r = load i32, ptr %a, !tbaa !3
  ret i32 %r
}
; CHECK: accessing a local as two types

; --- one_type_of_a_variable
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
define i32 @src() {
  %a = alloca i32
  store i32 0, ptr %a
  store i32 1, ptr %a
  %r = load i32, ptr %a
  ret i32 %r
}
define i32 @tgt() {
  %a = alloca i32
  store i32 0, ptr %a, !tbaa !3
  store i32 1, ptr %a, !tbaa !3
  %r = load i32, ptr %a, !tbaa !3
  ret i32 %r
}
; STATUS: 0
; CHECK: proved

; --- type_of_a_local_that_escapes
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
declare void @use(ptr)
define void @src() {
  %a = alloca i32
  store i32 0, ptr %a
  call void @use(ptr %a)
  ret void
}
define void @tgt() {
  %a = alloca i32
  store i32 0, ptr %a, !tbaa !4
  call void @use(ptr %a)
  ret void
}
; CHECK: a new access under `!tbaa`

; --- swiftself
define void @src(ptr swiftself %p) {
  ret void
}
define void @tgt(ptr %p) {
  ret void
}
; CHECK: the target drops `swiftself`

; --- alignment_of_byval
declare void @f(ptr byval(i32))
define void @src(ptr %p) {
  call void @f(ptr byval(i32) align 32 %p)
  ret void
}
define void @tgt(ptr %p) {
  call void @f(ptr byval(i32) align 4 %p)
  ret void
}
; CHECK: has another form

; --- constants_behind_constants
; RUN: sed 's/i32 1/i32 2/' %s > other.ll && palisade refine %s other.ll
@first = private constant i32 1
@second = private constant ptr @first
@third = private constant ptr @second
define ptr @f() {
  ret ptr @third
}
; CHECK: @third is not the same in the two modules

; --- ieee_is_no_flushing
define float @src(float %x) "denormal-fp-math"="ieee" {
  %r = fneg float %x
  %s = fneg float %r
  ret float %s
}
define float @tgt(float %x) "denormal-fp-math"="ieee" {
  ret float %x
}
; STATUS: 0
; CHECK: proved
