
; --- a_word_is_loaded_once_even_if_an_address_repeats_its_user
; RUN: palisade compile --emit asm %s | grep -c 'rdi]'
; STDOUT: 1
define i64 @f(ptr %p, i64 %x, ptr %out) {
  %v = load i64, ptr %p
  %a = add i64 %v, %x
  %address = inttoptr i64 %a to ptr
  %before = getelementptr i8, ptr %address, i64 -1
  %entry = load i64, ptr %before
  store i64 %a, ptr %out
  ret i64 %entry
}
