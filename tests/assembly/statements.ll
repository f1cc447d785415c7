; RUN: compile
; STATUS: 3

; --- intel
; RUN: execute
; STATUS: 42
@cell = private global i32 30

define i32 @main() {
  %local = alloca i32
  store i32 5, ptr %local
  %sum = call i32 asm alignstack inteldialect "mov ${0:k}, dword ptr [rip + ${1:c}] // a symbol\0Aadd ${0:k}, $2\0Apush $3\0Aadd ${0:k}, [rsp]\0Apop rcx", "=&r,s,*m,i,~{cx}"(ptr @cell, ptr elementtype(i32) %local, i32 7)
  ret i32 %sum
}

; --- versions
; RUN: palisade compile %s -o out.o && llvm-nm-22 --format=just-symbols out.o
; STATUS: 0
; STDOUT: copy
; STDOUT: copy@@V2
; STDOUT: memcpy@GLIBC_2.2.5
module asm ".symver copy, copy@@V2"
module asm ".symver memcpy, memcpy@GLIBC_2.2.5"

declare ptr @memcpy(ptr, ptr, i64)

define void @copy(ptr %to, ptr %from, i64 %len) {
  call ptr @memcpy(ptr %to, ptr %from, i64 %len)
  ret void
}

; --- loaded
; RUN: run
; STATUS: 6
module asm "three: mov $3, %eax; ret"

declare i32 @three()

define i32 @main() {
  %three = call i32 @three()
  %six = call i32 asm "imul $$2, $1, $0", "=r,r"(i32 %three)
  ret i32 %six
}

; --- rejected
; STATUS: 1
define void @f() {
  call void asm "nop\0Afrobnicate", ""()
  ret void
}
; STDERR: rejected.ll: error: the assembler rejects this module:
; STDERR:   inline assembly in @f:2: Error: no such instruction: `frobnicate'

; --- no_assembler
; RUN: PATH= $(which palisade) compile %s
module asm "nop"
; STDERR: no_assembler.ll: error: this assembly needs the system's assembler, `as`, which cannot be run: No such file or directory (os error 2)

; --- astray
; STATUS: 1
define void @f() {
  call void asm ".data", ""()
  ret void
}
; STDERR: astray.ll:2:13: error: in @f: inline assembly must end in the section in which it starts

; --- no_such_operand
; STATUS: 1
define void @f() {
  call void asm "push $1", "r"(i64 0)
  ret void
}
; STDERR: no_such_operand.ll:3:3: error: in @f: `$1` suits no operand of this inline assembly

; --- not_constant
define void @f(i32 %x) {
  call void asm "int $0", "n"(i32 %x)
  ret void
}
; STDERR: not_constant.ll:2:3: error: in @f: the constraint "n" is not supported for this operand of type i32

; --- wide_mask
define void @f(i128 %x) {
  call void asm "kmovw $0, %eax", "k"(i128 %x)
  ret void
}
; STDERR: wide_mask.ll:2:3: error: in @f: the constraint "k" is not supported for this operand of type i128

; --- too_many_registers
define void @f(i8 %x) {
  call void asm "nop", "Q,Q,Q,Q,~{ah}"(i8 %x, i8 %x, i8 %x, i8 %x)
  ret void
}
; STDERR: too_many_registers.ll:2:3: error: in @f: no register is left for the constraint "Q"

; --- frame_pointer
define void @f() "frame-pointer"="all" {
  call void asm "nop", "~{rbp}"()
  ret void
}
; STDERR: frame_pointer.ll:1:13: error: in @f: inline assembly cannot have the frame pointer of a function that needs it

; --- unwinding
define void @f() {
  call void asm unwind "call f", ""()
  ret void
}
; STDERR: unwinding.ll:2:3: error: in @f: inline assembly that may `unwind` is not supported

; --- naked_call
define void @f() naked {
  call void @f()
  unreachable
}
; STDERR: naked_call.ll:1:13: error: in @f: a `naked` function with anything but inline assembly is not supported

; --- unknown_intrinsic
define void @f() {
  call void @llvm.x86.invented()
  ret void
}

declare void @llvm.x86.invented()
; STDERR: unknown_intrinsic.ll:2:3: error: in @f: the intrinsic @llvm.x86.invented is not supported

; --- mistyped_intrinsic
define i32 @f(i32 %x) {
  %y = call i32 @llvm.x86.sse.rcp.ps(i32 %x)
  ret i32 %y
}

declare i32 @llvm.x86.sse.rcp.ps(i32)
; STDERR: mistyped_intrinsic.ll:2:3: error: in @f: the intrinsic @llvm.x86.sse.rcp.ps is not supported
