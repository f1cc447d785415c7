; Every pair of options, on both targets; then as many together as go.

; --- cfi_clearing
; RUN: $ROOT/tests/combinations/check x86_64 --cfi --clear-stack=both
; RUN: $ROOT/tests/combinations/check armv7 --cfi --clear-stack=both

; --- cfi_sandbox
; RUN: $ROOT/tests/combinations/check x86_64 --cfi --sandbox 2>&1
; STATUS: 3
; CHECK: not supported in the sandbox: its jump tables

; --- cfi_tables
; RUN: $ROOT/tests/combinations/check x86_64 --cfi --jump-tables
; RUN: $ROOT/tests/combinations/check armv7 --cfi --jump-tables

; --- cfi_lazy
; RUN: $ROOT/tests/combinations/check x86_64 --cfi --lazy
; RUN: $ROOT/tests/combinations/check armv7 --cfi --lazy

; --- cfi_debug
; RUN: $ROOT/tests/combinations/check x86_64 --cfi -g
; RUN: $ROOT/tests/combinations/check armv7 --cfi -g

; --- clearing_sandbox
; RUN: $ROOT/tests/combinations/check x86_64 --clear-stack=both --sandbox
; RUN: $ROOT/tests/combinations/check armv7 --clear-stack=both --sandbox

; --- clearing_tables
; RUN: $ROOT/tests/combinations/check x86_64 --clear-stack=both --jump-tables
; RUN: $ROOT/tests/combinations/check armv7 --clear-stack=both --jump-tables

; --- clearing_lazy
; RUN: $ROOT/tests/combinations/check x86_64 --clear-stack=entry --lazy
; RUN: $ROOT/tests/combinations/check armv7 --clear-stack=entry --lazy

; --- clearing_debug
; RUN: $ROOT/tests/combinations/check x86_64 --clear-stack=both -g
; RUN: $ROOT/tests/combinations/check armv7 --clear-stack=both -g

; --- sandbox_tables
; RUN: $ROOT/tests/combinations/check x86_64 --sandbox --jump-tables
; RUN: $ROOT/tests/combinations/check armv7 --sandbox --jump-tables

; --- sandbox_lazy
; RUN: $ROOT/tests/combinations/check x86_64 --sandbox --lazy
; RUN: $ROOT/tests/combinations/check armv7 --sandbox --lazy

; --- sandbox_debug
; RUN: $ROOT/tests/combinations/check x86_64 --sandbox -g
; RUN: $ROOT/tests/combinations/check armv7 --sandbox -g

; --- tables_lazy
; RUN: $ROOT/tests/combinations/check x86_64 --jump-tables --lazy
; RUN: $ROOT/tests/combinations/check armv7 --jump-tables --lazy

; --- tables_debug
; RUN: $ROOT/tests/combinations/check x86_64 --jump-tables -g
; RUN: $ROOT/tests/combinations/check armv7 --jump-tables -g

; --- lazy_debug
; RUN: $ROOT/tests/combinations/check x86_64 --lazy -g
; RUN: $ROOT/tests/combinations/check armv7 --lazy -g

; --- most_with_cfi
; RUN: $ROOT/tests/combinations/check x86_64 --cfi --clear-stack=both --jump-tables -g
; RUN: $ROOT/tests/combinations/check armv7 --cfi --clear-stack=both --jump-tables -g

; --- most_in_the_sandbox
; RUN: $ROOT/tests/combinations/check x86_64 --sandbox --clear-stack=both --jump-tables -g
; RUN: $ROOT/tests/combinations/check armv7 --sandbox --clear-stack=both --jump-tables -g

; --- lazy_cannot_wipe
; RUN: palisade run --lazy --clear-stack=exit %s 2>&1
; CHECK: saves registers
; STATUS: 125
define i32 @main() {
  ret i32 0
}
