; --- threads_do_not_change_the_object
; RUN: for j in 1 2 8; do palisade compile -j$j $ROOT/examples/sudoku.ll -o $j.o || exit; done; cmp 1.o 2.o && cmp 1.o 8.o

; --- threads_do_not_change_a_large_object
; RUN: for n in $(seq 3000); do sed -n "s/N\b/$n/g; /^[^;]/p" %s; done > large.ll && palisade compile -j1 large.ll -o 1.o && palisade compile -j8 large.ll -o 8.o && cmp 1.o 8.o
define double @f.N(double %x, i128 %y) {
  %quotient = udiv i128 %y, N
  %number = uitofp i128 %quotient to double
  %scaled = fmul double %x, N.5
  %sum = fadd double %scaled, %number
  ret double %sum
}

; --- saved_on_windows
; RUN: mkdir 'папка 1' && { printf '\357\273\277'; sed 's/$/\r/; s/^  /\t/' $ROOT/examples/sudoku.ll; } > 'папка 1/数独.ll' && palisade compile - -o plain.o < $ROOT/examples/sudoku.ll && palisade compile 'папка 1/数独.ll' && diff <(llvm-objdump-22 -sr - < plain.o) <(llvm-objdump-22 -sr - < 数独.o)

; --- failure_leaves_no_object
; RUN: palisade compile %s -o out.o 2> /dev/null; echo $?; ls -A
define void @sound() {
  ret void
}
define i32 @broken() {
  ret i64 0
}
; STDOUT: 1
; STDOUT: failure_leaves_no_object.ll

; --- listing
; RUN: compile --emit asm
@greeting = private unnamed_addr constant [7 x i8] c"hello\0A\00"
@table = global { ptr, i32 } { ptr getelementptr (i8, ptr @greeting, i64 2), i32 258 }
declare i32 @puts(ptr)
define void @forever() {
  br label %loop
loop:
  call i32 @puts(ptr @greeting)
  br label %loop
}
; CHECK: forever:
; CHECK: .L1:
; CHECK: call puts
; CHECK: jmp .L1
; CHECK: .Lgreeting:
; CHECK-NEXT: .ascii "hello\n"
; CHECK: table:
; CHECK-NEXT: .quad .Lgreeting+2
; CHECK-NEXT: .byte 0x02, 0x01

; --- machine_ir
; RUN: compile --emit mir
; RUN: palisade compile --print-after all --print-function shown %s 2>&1
define void @shown() {
  ret void
}
; CHECK: shown

; --- nop_pass
; RUN: compile --machine-pass nop --emit asm
declare void @other()
define i32 @leaf() {
  ret i32 1
}
define i32 @with_frame() {
  call void @other()
  ret i32 2
}
; CHECK: leaf:
; CHECK-NEXT: nop
; CHECK: with_frame:
; CHECK-NEXT: nop

; --- unknown_pass
; RUN: palisade compile --machine-pass absent %s 2>&1
; RUN: palisade run --machine-pass absent %s 2>&1
; STATUS: 2
; CHECK: absent

; --- time_passes
; RUN: palisade compile --time-passes %s 2>&1
define void @f() {
  ret void
}
; CHECK: read
; CHECK: verify
; CHECK: write
; CHECK-NEXT: total

; --- target_overrides_the_module
; RUN: compile --target x86_64-linux-gnu
target triple = "x86_64-apple-darwin"

; --- other_target
; RUN: compile --target riscv64-linux-gnu
; STATUS: 3
; STDERR: other_target.ll: error: the target riscv64-linux-gnu is not supported; x86_64-linux and armv7-linux-gnueabihf are
