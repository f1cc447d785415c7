; RUN: execute

; --- stack_arguments_rotate
; Ten million calls would overflow the stack. Each overwrites the stack arguments that it reads.
define i64 @rotate(i64 %n, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h) {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %stop, label %again
again:
  %less = sub i64 %n, 1
  %result = musttail call i64 @rotate(i64 %less, i64 %h, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g)
  ret i64 %result
stop:
  %tens = mul i64 %f, 10
  %both = add i64 %tens, %h
  ret i64 %both
}

define i32 @main() {
  %result = call i64 @rotate(i64 10000003, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8)
  %status = trunc i64 %result to i32
  ret i32 %status
}
; STATUS: 35

; --- blocks_trade_places
define i32 @difference(ptr byval([50 x i32]) %a, ptr byval([50 x i32]) %b) {
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %result = sub i32 %x, %y
  ret i32 %result
}

define i32 @swap(ptr byval([50 x i32]) %a, ptr byval([50 x i32]) %b) {
  %result = musttail call i32 @difference(ptr byval([50 x i32]) %b, ptr byval([50 x i32]) %a)
  ret i32 %result
}

define i32 @main() {
  %a = alloca [50 x i32]
  %b = alloca [50 x i32]
  store i32 8, ptr %a
  store i32 50, ptr %b
  %status = call i32 @swap(ptr byval([50 x i32]) %a, ptr byval([50 x i32]) %b)
  ret i32 %status
}
; STATUS: 42

; --- variadic_thunk
@format = constant [28 x i8] c"%d %g %d %d %d %d %d %d %g\0A\00"
@target = global ptr @printf
declare i32 @printf(ptr, ...)
declare double @cbrt(double)

define i32 @thunk(ptr %format, ...) {
  call double @cbrt(double 9.0)
  %target = load ptr, ptr @target
  %result = musttail call i32 (ptr, ...) %target(ptr %format, ...)
  ret i32 %result
}

define i32 @main() {
  call i32 (ptr, ...) @thunk(ptr @format, i32 1, double 2.5, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, double 9.5)
  ret i32 0
}
; STDOUT: 1 2.5 3 4 5 6 7 8 9.5

; --- siblings_through_a_phi
define i1 @is_even(i32 %n) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %exit, label %again
again:
  %less = sub i32 %n, 1
  %other = tail call i1 @is_odd(i32 %less)
  br label %exit
exit:
  %result = phi i1 [true, %entry], [%other, %again]
  ret i1 %result
}

define i1 @is_odd(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %no, label %again
again:
  %less = sub i32 %n, 1
  %other = tail call i1 @is_even(i32 %less)
  ret i1 %other
no:
  ret i1 false
}

define i32 @main() {
  %is_even = call i1 @is_even(i32 10000000)
  %status = select i1 %is_even, i32 9, i32 1
  ret i32 %status
}
; STATUS: 9

; --- result_is_still_extended
; The inner function promises nothing about the high bits, so the outer one must get control back.
; RUN: compile --emit asm -o -
declare i8 @inner()

define signext i8 @outer() {
  %result = tail call i8 @inner()
  ret i8 %result
}
; CHECK: call
; CHECK: movsx
; CHECK: ret
