; `-S`, for names that an assembler would misread.

; --- local_names_are_replaced
; RUN: palisade cc -w -S %s -o a.s && for as in -fintegrated-as -fno-integrated-as; do clang-22 $as a.s && ./a.out || exit; done
@"." = internal global i32 2
@.Lsection2 = internal global i32 3
@.data = internal global i32 4
define internal i32 @"a\0A.error \22\0A"() {
  %a = load i32, ptr @"."
  %b = load i32, ptr @.Lsection2
  %c = load i32, ptr @.data
  %product = mul i32 %a, %b
  %sum = add i32 %product, %c
  ret i32 %sum
}
define i32 @main() {
  %ten = call i32 @"a\0A.error \22\0A"()
  %zero = sub i32 %ten, 10
  ret i32 %zero
}

; --- global_ones_are_refused
; RUN: for name in . .Lsection2 'a\0Ab'; do echo "@\"$name\" = global i32 1" | palisade cc -w -S -xir - -o a.s 2>&1; done; palisade cc --target=armv7-linux-gnueabihf -S -xc /dev/null 2>&1
; STATUS: 3
; STDOUT: palisade: error: -S cannot show this object: assembly has no way to name the symbol "."
; STDOUT: palisade: error: -S cannot show this object: assembly has no way to name the symbol ".Lsection2"
; STDOUT: palisade: error: -S cannot show this object: assembly has no way to name the symbol "a\012b"
; STDOUT: palisade: error: -S is supported for x86-64 alone
