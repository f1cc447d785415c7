// Saves and restores the unwinder's registers. A landing pad needs only the preserved ones, rax and rdx.

#include "assembly.h"

// Offsets in libunwind's `Registers_x86_64`.
#define RAX 0
#define RBX 8
#define RDX 24
#define RBP 48
#define RSP 56
#define R12 96
#define R13 104
#define R14 112
#define R15 120
#define RIP 128

function unw_getcontext
function __unw_getcontext
    mov %rbx, %gs:RBX(%edi)
    mov %rbp, %gs:RBP(%edi)
    mov %r12, %gs:R12(%edi)
    mov %r13, %gs:R13(%edi)
    mov %r14, %gs:R14(%edi)
    mov %r15, %gs:R15(%edi)
    lea 8(%rsp), %rax
    mov %rax, %gs:RSP(%edi)
    mov (%rsp), %rax
    mov %rax, %gs:RIP(%edi)
    xor %eax, %eax
    return

// The registers lie on the stack that is being left, but nothing can overwrite them before the jump.
function __libunwind_Registers_x86_64_jumpto
    mov %gs:RAX(%edi), %rax
    mov %gs:RBX(%edi), %rbx
    mov %gs:RDX(%edi), %rdx
    mov %gs:RBP(%edi), %rbp
    mov %gs:R12(%edi), %r12
    mov %gs:R13(%edi), %r13
    mov %gs:R15(%edi), %r15
    resume %gs:RSP(%edi), %gs:RIP(%edi)
