// Where the stub of a lazy function goes until the host has compiled it. r11 holds the address of the stub's slot.
// Every other register is kept, whatever the calling convention.

#include "assembly.h"

// It leaves the stack aligned for a call.
#define VECTOR_BYTES (16 * 32 + 8)

.macro first_call name, move, prefix
function \name
    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10
    push %\register
    .endr
    sub $(VECTOR_BYTES), %rsp
    test %esp, (%rsp)
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \move %\prefix\n, 32 * \n(%rsp)
    .endr
    mov %r11, %rdi
    mov __palisade_import_palisade_first_call(%rip), %r11d
    check_target
    call *%r11
    mov %eax, %r11d
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \move 32 * \n(%rsp), %\prefix\n
    .endr
    add $(VECTOR_BYTES), %rsp
    .irp register, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\register
    .endr
    check_target
    jmp *%r11
9:  ud2
.endm

first_call __palisade_first_call, movups, xmm
first_call __palisade_first_call_avx, vmovups, ymm

.bss
.globl __palisade_import_palisade_first_call
.type __palisade_import_palisade_first_call, @object
.size __palisade_import_palisade_first_call, 8
.balign 8
__palisade_import_palisade_first_call:
    .zero 8
