; RUN: compile --target armv7-linux-gnueabihf --emit asm

; --- a_result_skips_no_register
define {i32, i64} @f() {
  ret {i32, i64} {i32 5, i64 30064771078}
}
; CHECK-NOT: r3
; CHECK: r2, #7
; CHECK-NOT: r3

; --- halves_in_a_vector
; STATUS: 3
define void @f(<2 x half> %x) {
  ret void
}
; STDERR: halves_in_a_vector.ll:2:13: error: in @f: passing a vector of 16-bit floats is not supported
