; Products with more poison bits than can be listed.
; RUN: palisade refine --poison=bitwise %s

; --- low-bits-of-a-product
define i16 @src(i16 %x) {
  %y = shl i16 %x, 1
  %z = and i16 %y, 1
  ret i16 %z
}
define i16 @tgt(i16 %x) {
  %y = mul i16 %x, 6
  %z = and i16 %y, 1
  ret i16 %z
}
; STDOUT: proved

; --- a-product-spreads-poison
define i16 @src(i16 %x) {
  %z = and i16 %x, 0
  ret i16 %z
}
define i16 @tgt(i16 %x) {
  %y = mul i16 %x, 6
  %z = and i16 %y, 2
  %d = xor i16 %z, %z
  ret i16 %d
}
; STATUS: 1
; CHECK: counterexample: the target's result does not refine the source's
; CHECK: returns i16 0b00000000000000p0

; --- the-same-product
define i16 @src(i16 %x, i16 %y) {
  %p = mul i16 %x, %y
  ret i16 %p
}
define i16 @tgt(i16 %x, i16 %y) {
  %p = mul i16 %x, %y
  %q = or i16 %p, 0
  ret i16 %q
}
; STDOUT: proved

; --- fresh-memory-is-poison
define i8 @src() {
  %p = alloca [2 x i8]
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt() {
  ret i8 poison
}
; STDOUT: proved
