; RUN: execute

; --- shuffle_with_few_defined_bytes
; Without `pshufb`, these two bytes come from words whose halves are swapped.
define <16 x i8> @pick(<16 x i8> %v) {
  %picked = shufflevector <16 x i8> %v, <16 x i8> poison, <16 x i32> <i32 9, i32 poison, i32 poison, i32 poison,
    i32 11, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison,
    i32 poison, i32 poison>
  ret <16 x i8> %picked
}

define i32 @main() {
  %numbers = call <16 x i8> @llvm.stepvector()
  %picked = call <16 x i8> @pick(<16 x i8> %numbers)
  %first = extractelement <16 x i8> %picked, i32 0
  %second = extractelement <16 x i8> %picked, i32 4
  %product = mul i8 %first, %second
  %status = zext i8 %product to i32
  ret i32 %status
}
; STATUS: 99
