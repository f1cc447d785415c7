; With AVX a 256-bit vector travels in one register, and with AVX2 it is computed there too.
; RUN: compile --emit asm -o -

; --- computed_whole
define <8 x i32> @sum(<8 x i32> %a, <8 x i32> %b) "target-features"="+avx2" {
  %sum = add <8 x i32> %a, %b
  ret <8 x i32> %sum
}
; CHECK: sum:
; CHECK-NEXT: vpaddd ymm0, ymm0, ymm1
; CHECK-NEXT: ret

; --- computed_in_halves
define <8 x i32> @sum(<8 x i32> %a, <8 x i32> %b) "target-features"="+avx" {
  %sum = add <8 x i32> %a, %b
  ret <8 x i32> %sum
}
; CHECK: vextractf128
; CHECK: vpaddd xmm
; CHECK: vinsertf128 ymm0

; --- upper_halves_cleared_before_leaving
define void @copy(ptr %to, ptr %from) "target-features"="+avx2" {
  %bytes = load <32 x i8>, ptr %from, align 1
  store <32 x i8> %bytes, ptr %to, align 1
  ret void
}
; CHECK: vmovups [rdi], ymm0
; CHECK-NEXT: vzeroupper
; CHECK-NEXT: ret
