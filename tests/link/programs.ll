; Whole programs, joined and then put to use.

; --- c-plus-plus-with-debug-info
; Both files instantiate one template, and have a static variable of one name. LLVM judges and runs the result.
; RUN: awk '/^; FILE /{ name = $3; next } name { print substr($0, 3) > name }' %s && clang++-22 -g -c -emit-llvm a.cc b.cc && palisade link a.bc b.bc -o all.bc && clang++-22 all.bc -o all && ./all
; STATUS: 39
; FILE shared.h
; int start();
; template <class T> struct Counter { static inline T total = start(); T add(T n) { return total += n; } };
; FILE a.cc
; #include "shared.h"
; static int step = 2;
; static int starts;
; int start() { return 10 * ++starts; }
; int other();
; int main() { Counter<int>().add(step); return other() + 20 * starts; }
; FILE b.cc
; #include "shared.h"
; static int step = 7;
; int other() { return Counter<int>().add(step); }

; --- compile-several
; RUN: awk '/^; FILE /{ name = $3 } name { print > name }' %s && palisade compile a.ll b.ll -o all.o && clang-22 all.o -o all && ./all
; STATUS: 42
; FILE a.ll
@part = internal global i32 40
declare i32 @rest()
define i32 @main() {
  %own = load i32, ptr @part
  %rest = call i32 @rest()
  %sum = add i32 %own, %rest
  ret i32 %sum
}
; FILE b.ll
@part = internal global i32 2
define i32 @rest() {
  %own = load i32, ptr @part
  ret i32 %own
}
