; Integers, vectors, floating point, undef and freeze.
; RUN: palisade refine %s

; --- added-flag
define i8 @src(i8 %x) {
  %y = add i8 %x, 1
  ret i8 %y
}
define i8 @tgt(i8 %x) {
  %y = add nsw i8 %x, 1
  ret i8 %y
}
; STATUS: 1
; CHECK: counterexample: the target's result does not refine the source's
; CHECK: %x = i8 127
; CHECK: returns i8 -128
; CHECK: returns i8 poison
; CHECK: the interpreter confirms this

; --- freeze-dropped
define i8 @src(i8 %x) {
  %y = freeze i8 %x
  ret i8 %y
}
define i8 @tgt(i8 %x) {
  ret i8 %x
}
; STATUS: 1
; CHECK: counterexample: the target's result does not refine the source's

; --- freeze-of-undef-is-not-undef
define i8 @src() {
  %y = freeze i8 undef
  ret i8 %y
}
define i8 @tgt() {
  ret i8 undef
}
; STATUS: 1
; CHECK: counterexample: the target's result does not refine the source's
; CHECK: at another

; --- freeze-chooses-once
define i8 @src(i8 %x) {
  ret i8 0
}
define i8 @tgt(i8 %x) {
  %y = freeze i8 %x
  %d = sub i8 %y, %y
  ret i8 %d
}
; STDOUT: proved

; --- undef-is-chosen-at-each-use
define i8 @src(i8 %x) {
  %y = mul i8 %x, 2
  ret i8 %y
}
define i8 @tgt(i8 %x) {
  %y = add i8 %x, %x
  ret i8 %y
}
; STATUS: 1
; CHECK: counterexample: the target's result does not refine the source's
; CHECK: %x = i8 undef

; --- undef-absorbs-a-sum
define i32 @src(i32 %x, i32 %y) {
  %s = add i32 %x, undef
  ret i32 %s
}
define i32 @tgt(i32 %x, i32 %y) {
  %f = freeze i32 %y
  %s = mul i32 %f, 3
  ret i32 %s
}
; STDOUT: proved

; --- undef-times-two-is-even
define i8 @src() {
  %y = mul i8 undef, 2
  ret i8 %y
}
define i8 @tgt() {
  ret i8 undef
}
; STATUS: 1
; CHECK: counterexample: the target's result does not refine the source's

; --- branch-on-undef-is-undefined
define i8 @src(i1 %c) {
  br i1 undef, label %a, label %a
a:
  ret i8 1
}
define i8 @tgt(i1 %c) {
  unreachable
}
; STDOUT: proved

; --- division-speculated
define i8 @src(i8 noundef %x) {
  ret i8 0
}
define i8 @tgt(i8 noundef %x) {
  %q = udiv i8 1, %x
  ret i8 0
}
; STATUS: 1
; CHECK: counterexample: the target has undefined behaviour
; CHECK: %x = i8 0
; CHECK: at %q

; --- wide
define i300 @src(i300 noundef %x) {
  %y = shl i300 %x, 200
  %z = lshr i300 %y, 200
  ret i300 %z
}
define i300 @tgt(i300 noundef %x) {
  %y = trunc i300 %x to i100
  %z = zext i100 %y to i300
  ret i300 %z
}
; STDOUT: proved

; --- overflow-pair
define i1 @src(i8 %a, i8 %b) {
  %p = call { i8, i1 } @llvm.usub.with.overflow.i8(i8 %a, i8 %b)
  %o = extractvalue { i8, i1 } %p, 1
  ret i1 %o
}
define i1 @tgt(i8 %a, i8 %b) {
  %o = icmp ult i8 %a, %b
  ret i1 %o
}
; STDOUT: proved

; --- one-poison-lane-spoils-a-bitcast
define <2 x i8> @src(<2 x i8> %v) {
  ret <2 x i8> %v
}
define <2 x i8> @tgt(<2 x i8> %v) {
  %w = bitcast <2 x i8> %v to i16
  %r = bitcast i16 %w to <2 x i8>
  ret <2 x i8> %r
}
; STATUS: 1
; CHECK: counterexample: the target's result does not refine the source's

; --- big-endian-lanes
target datalayout = "E"
define i16 @src() {
  %w = bitcast <2 x i8> <i8 1, i8 2> to i16
  ret i16 %w
}
define i16 @tgt() {
  ret i16 258
}
; STDOUT: proved

; --- x86-shift
declare <4 x i32> @llvm.x86.sse2.psrai.d(<4 x i32>, i32)
define <4 x i32> @src(<4 x i32> %v) {
  %r = call <4 x i32> @llvm.x86.sse2.psrai.d(<4 x i32> %v, i32 99)
  ret <4 x i32> %r
}
define <4 x i32> @tgt(<4 x i32> %v) {
  %r = ashr <4 x i32> %v, splat (i32 31)
  ret <4 x i32> %r
}
; STDOUT: proved

; --- x86-pack
declare <8 x i16> @llvm.x86.sse41.packusdw(<4 x i32>, <4 x i32>)
define <8 x i16> @src() {
  %r = call <8 x i16> @llvm.x86.sse41.packusdw(<4 x i32> <i32 -1, i32 70000, i32 5, i32 65535>, <4 x i32> splat (i32 9))
  ret <8 x i16> %r
}
define <8 x i16> @tgt() {
  ret <8 x i16> <i16 0, i16 -1, i16 5, i16 -1, i16 9, i16 9, i16 9, i16 9>
}
; STDOUT: proved

; --- adding-zero-loses-a-sign
define half @src(half noundef %x) {
  %y = fadd half %x, 0.0
  ret half %y
}
define half @tgt(half noundef %x) {
  ret half %x
}
; STATUS: 1
; CHECK: counterexample: the target's result does not refine the source's
; CHECK: %x = half -0.0

; --- negation
define half @src(half %x) {
  %y = fsub half -0.0, %x
  ret half %y
}
define half @tgt(half %x) {
  %y = fneg half %x
  ret half %y
}
; STDOUT: proved

; --- adding-negative-zero
define half @src(half noundef %x) {
  %y = fadd half %x, -0.0
  ret half %y
}
define half @tgt(half noundef %x) {
  ret half %x
}
; STDOUT: proved

; --- arithmetic-may-change-a-nan
define half @src(half noundef %x) {
  ret half %x
}
define half @tgt(half noundef %x) {
  %y = fadd half %x, -0.0
  ret half %y
}
; STATUS: 1
; CHECK: counterexample: the target's result does not refine the source's
; CHECK: NaN

; --- reassociation-is-not-modelled
define half @src(half noundef %x) {
  %y = fadd reassoc half %x, 1.0
  %z = fadd reassoc half %y, 1.0
  ret half %z
}
define half @tgt(half noundef %x) {
  %z = fadd reassoc half %x, 2.0
  ret half %z
}
; STATUS: 3
; CHECK: unknown:

; --- scalable
define void @src(<vscale x 1 x i8> %v) {
  ret void
}
define void @tgt(<vscale x 1 x i8> %v) {
  unreachable
}
; STATUS: 3
; CHECK: unknown: values of type <vscale x 1 x i8> are not supported
