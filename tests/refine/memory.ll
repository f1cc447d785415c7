; Loads, stores, locals and the heap.
; RUN: palisade refine %s

; --- forwarding
define i32 @src(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  ret i32 %x
}
; STDOUT: proved

; --- arguments-may-alias
define i32 @src(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}
; STATUS: 1
; CHECK: counterexample: the target's result does not refine the source's

; --- noalias-is-not-modelled
define i32 @src(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}
; STATUS: 3
; CHECK: `noalias` is not modelled

; --- store-dropped
@a = global i8 0
define void @src() {
  store i8 7, ptr @a
  ret void
}
define void @tgt() {
  ret void
}
; STATUS: 1
; CHECK: counterexample: memory differs
; CHECK: the byte at @a is 7 in the source

; --- globals-are-apart
@a = global i8 0
@b = global i8 0
define void @src() {
  store i8 1, ptr @a
  store i8 2, ptr @b
  ret void
}
define void @tgt() {
  store i8 2, ptr @b
  store i8 1, ptr @a
  ret void
}
; STDOUT: proved

; --- one-choice-in-two-places
@a = global i8 0
@b = global i8 0
define void @src() {
  %f = freeze i8 poison
  store i8 %f, ptr @a
  store i8 %f, ptr @b
  ret void
}
define void @tgt() {
  store i8 0, ptr @a
  store i8 1, ptr @b
  ret void
}
; STATUS: 1
; CHECK: counterexample: memory differs

; --- load-speculated
define void @src(ptr noundef %p) {
  ret void
}
define void @tgt(ptr noundef %p) {
  %v = load i8, ptr %p
  ret void
}
; STATUS: 1
; CHECK: counterexample: the target has undefined behaviour
; CHECK: outside any live object

; --- load-of-dereferenceable
define void @src(ptr dereferenceable(1) %p) {
  ret void
}
define void @tgt(ptr dereferenceable(1) %p) {
  %v = load i8, ptr %p
  ret void
}
; STDOUT: proved

; --- alignment-raised
define i32 @src(ptr %p) {
  %v = load i32, ptr %p, align 1
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}
; STATUS: 1
; CHECK: counterexample: the target has undefined behaviour
; CHECK: misaligned

; --- inbounds-added
define ptr @src(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  ret ptr %q
}
define ptr @tgt(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 1
  ret ptr %q
}
; STATUS: 1
; CHECK: counterexample: the target's result does not refine the source's

; --- constant-table
@t = constant [3 x i8] c"\00\01\02"
define i8 @src(i64 %i) {
  %p = getelementptr inbounds i8, ptr @t, i64 %i
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt(i64 %i) {
  %v = trunc i64 %i to i8
  ret i8 %v
}
; STDOUT: proved

; --- fresh-memory-is-not-poison
define i8 @src() {
  %p = alloca [2 x i8]
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt() {
  ret i8 poison
}
; STATUS: 1
; CHECK: counterexample: the target's result does not refine the source's

; --- memset-is-stores
define void @src(ptr %p) {
  store i16 257, ptr %p, align 1
  ret void
}
define void @tgt(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 2, i1 false)
  ret void
}
; STDOUT: proved

; --- memcpy-must-not-overlap
define void @src(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}
define void @tgt(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}
; STATUS: 1
; CHECK: counterexample: the target has undefined behaviour
; CHECK: overlap

; --- a-local-is-no-argument
define i1 @src(ptr %p) {
  %a = alloca i8
  %c = icmp eq ptr %a, %p
  ret i1 %c
}
define i1 @tgt(ptr %p) {
  ret i1 false
}
; STDOUT: proved

; --- escaped-locals-are-matched
declare void @g(ptr)
define i8 @src() {
  %dead = alloca [4 x i8]
  %a = alloca i8
  store i8 1, ptr %a
  call void @g(ptr %a)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @g(ptr %a)
  %v = load i8, ptr %a
  ret i8 %v
}
; STDOUT: proved

; --- a-callee-writes-an-escaped-local
declare void @g(ptr)
define i8 @src() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @g(ptr %a)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @g(ptr %a)
  ret i8 1
}
; STATUS: 1
; CHECK: counterexample: the target's result does not refine the source's

; --- a-callee-reads-an-escaped-local
declare void @g(ptr)
define void @src() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @g(ptr %a)
  ret void
}
define void @tgt() {
  %a = alloca i8
  call void @g(ptr %a)
  ret void
}
; STATUS: 1
; CHECK: counterexample: memory differs
; CHECK: the byte at %a is 1 in the source and undef

; --- allocation-removed
declare ptr @malloc(i64)
declare void @free(ptr)
define i1 @src() {
  %p = call ptr @malloc(i64 4)
  %c = icmp eq ptr %p, null
  call void @free(ptr %p)
  ret i1 %c
}
define i1 @tgt() {
  ret i1 false
}
; STDOUT: proved

; --- use-after-free
declare void @free(ptr)
define i8 @src(ptr %p) {
  %v = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %v
}
define i8 @tgt(ptr %p) {
  call void @free(ptr %p)
  %v = load i8, ptr %p
  ret i8 %v
}
; STATUS: 1
; CHECK: counterexample: the target has undefined behaviour

; --- the-dead-stack-is-poison
define i8 @src() {
  ret i8 poison
}
define i8 @tgt() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  %v = load i8, ptr %a
  ret i8 %v
}
; STDOUT: proved

; --- lanes-have-no-padding
target datalayout = "f16:32"
define ptr @src(ptr %p) {
  %q = getelementptr <2 x half>, ptr %p, i64 0, i64 1
  ret ptr %q
}
define ptr @tgt(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 2
  ret ptr %q
}
; STDOUT: proved

; --- freeing-a-local-frees-nothing-else
declare ptr @malloc(i64)
declare void @free(ptr)
define void @src() {
  %p = call ptr @malloc(i64 4)
  ret void
}
define void @tgt() {
  %p = call ptr @malloc(i64 4)
  call void @free(ptr %p)
  ret void
}
; STDOUT: proved

; --- a-global-may-be-at-null
@a = global i8 0
define i1 @src() null_pointer_is_valid {
  %c = icmp eq ptr @a, null
  ret i1 %c
}
define i1 @tgt() null_pointer_is_valid {
  ret i1 false
}
; STATUS: 1
; CHECK: counterexample: the target's result does not refine the source's

; --- readonly-added
define void @src(ptr %p) {
  store i8 0, ptr %p
  ret void
}
define void @tgt(ptr readonly %p) {
  store i8 0, ptr %p
  ret void
}
; STATUS: 1
; CHECK: counterexample: the target has undefined behaviour
