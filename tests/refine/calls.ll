; Calls of unknown functions.
; RUN: palisade refine %s

; --- dropped
declare void @f(i8)
declare void @h()
define void @src() {
  call void @h()
  ret void
}
define void @tgt() {
  ret void
}
; STATUS: 1
; CHECK: counterexample: only the source calls @h

; --- reordered
declare void @f(i8)
declare void @h()
define void @src() {
  call void @f(i8 1)
  call void @h()
  ret void
}
define void @tgt() {
  call void @h()
  call void @f(i8 1)
  ret void
}
; STATUS: 1
; CHECK: counterexample: only the target calls

; --- merged-across-branches
declare void @f(i8)
declare void @h()
define void @src(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @f(i8 1)
  ret void
b:
  call void @f(i8 2)
  ret void
}
define void @tgt(i1 %c) {
  %x = select i1 %c, i8 1, i8 2
  call void @f(i8 %x)
  ret void
}
; STDOUT: proved

; --- argument-refined
declare void @f(i8)
declare void @h()
define void @src() {
  call void @f(i8 poison)
  ret void
}
define void @tgt() {
  call void @f(i8 3)
  ret void
}
; STDOUT: proved

; --- argument-spoilt
declare void @f(i8)
declare void @h()
define void @src() {
  call void @f(i8 3)
  ret void
}
define void @tgt() {
  call void @f(i8 poison)
  ret void
}
; STATUS: 1
; CHECK: counterexample: an argument of the call of @f
; CHECK: calls @f(3)
; CHECK: calls @f(poison)

; --- a-call-may-not-return
declare void @f(i8)
declare void @h()
define i8 @src(i8 noundef %x) {
  call void @h()
  %q = udiv i8 1, %x
  ret i8 %q
}
define i8 @tgt(i8 noundef %x) {
  %q = udiv i8 1, %x
  call void @h()
  ret i8 %q
}
; STATUS: 1
; CHECK: counterexample: the target has undefined behaviour
; CHECK: a call does not return

; --- store-sunk
declare void @f(i8)
declare void @h()
@a = global i8 0
define void @src() {
  store i8 1, ptr @a
  call void @h()
  store i8 2, ptr @a
  ret void
}
define void @tgt() {
  call void @h()
  store i8 2, ptr @a
  ret void
}
; STATUS: 1
; CHECK: counterexample: memory differs at the call of @h

; --- reading-calls-merged
declare i8 @p(i8) memory(read) willreturn nounwind
define i8 @src(i8 noundef %x) {
  %a = call i8 @p(i8 %x)
  %b = call i8 @p(i8 %x)
  %s = add i8 %a, %b
  ret i8 %s
}
define i8 @tgt(i8 noundef %x) {
  %a = call i8 @p(i8 %x)
  %s = shl i8 %a, 1
  ret i8 %s
}
; STDOUT: proved

; --- reading-calls-merged-across-a-store
declare i8 @p(i8) memory(read) willreturn nounwind
define i8 @src(ptr %q) {
  %a = call i8 @p(i8 0)
  store i8 1, ptr %q
  %b = call i8 @p(i8 0)
  ret i8 %b
}
define i8 @tgt(ptr %q) {
  %a = call i8 @p(i8 0)
  store i8 1, ptr %q
  ret i8 %a
}
; STATUS: 3
; CHECK: two calls of @p may be the same

; --- inlining-is-no-counterexample
define i8 @one() { ret i8 1 }
define i8 @src() {
  %v = call i8 @one()
  ret i8 %v
}
define i8 @tgt() {
  ret i8 1
}
; STATUS: 3
; CHECK: what @one does

; --- opaque-callees
; RUN: palisade refine --opaque-callees %s
define i8 @one() { ret i8 1 }
define i8 @src() {
  %v = call i8 @one()
  ret i8 %v
}
define i8 @tgt() {
  %v = call i8 @one()
  ret i8 1
}
; STATUS: 1
; CHECK: counterexample: the target's result does not refine the source's

; --- library-calls-are-no-counterexample
@s = constant [2 x i8] c"a\00"
declare i64 @strlen(ptr)
define i64 @src() {
  %n = call i64 @strlen(ptr @s)
  ret i64 %n
}
define i64 @tgt() {
  ret i64 1
}
; STATUS: 3
; CHECK: what @strlen does

; --- nounwind-added
declare void @f(i8)
declare void @h()
define void @src() {
  call void @h()
  ret void
}
define void @tgt() {
  call void @h() nounwind
  ret void
}
; STATUS: 1
; CHECK: counterexample: the target has undefined behaviour

; --- a-trap-does-not-return
define i8 @src() {
  call void @llvm.trap()
  ret i8 0
}
define i8 @tgt() {
  call void @llvm.trap()
  unreachable
}
; STDOUT: proved

; --- tail-added
declare void @g(ptr)
define void @src() {
  %a = alloca i8
  call void @g(ptr %a)
  ret void
}
define void @tgt() {
  %a = alloca i8
  tail call void @g(ptr %a)
  ret void
}
; STATUS: 3
; CHECK: unknown: a `tail` call that can reach the stack

; --- noalias-limits-callees
declare void @f(i8)
declare void @h()
define i8 @src(ptr noalias %p) {
  store i8 1, ptr %p
  call void @h()
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt(ptr noalias %p) {
  store i8 1, ptr %p
  call void @h()
  ret i8 1
}
; STATUS: 3
; CHECK: `noalias` is not modelled

; --- volatile-kept
define i8 @src(ptr %p) {
  %v = load volatile i8, ptr %p
  %w = add i8 %v, 0
  ret i8 %w
}
define i8 @tgt(ptr %p) {
  %v = load volatile i8, ptr %p
  ret i8 %v
}
; STDOUT: proved

; --- volatile-dropped
define void @src(ptr %p) {
  %v = load volatile i8, ptr %p
  ret void
}
define void @tgt(ptr %p) {
  ret void
}
; STATUS: 3
; CHECK: volatile

; --- landing-pads
declare void @f(i8)
declare void @h()
define i8 @src() personality ptr @h {
  invoke void @h() to label %a unwind label %b
a:
  ret i8 0
b:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i8 1
}
define i8 @tgt() personality ptr @h {
  invoke void @h() to label %a unwind label %b
a:
  ret i8 0
b:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i8 2
}
; STATUS: 1
; CHECK: counterexample: the target's result does not refine the source's
