// A `jmp_buf` holds the preserved registers, the stack pointer and the return address. There are no signals to mask.

#include "assembly.h"

function setjmp
function _setjmp
function __setjmp
function sigsetjmp
function __sigsetjmp
    mov %rbx, %gs:0(%edi)
    mov %rbp, %gs:8(%edi)
    mov %r12, %gs:16(%edi)
    mov %r13, %gs:24(%edi)
    mov %r15, %gs:32(%edi)
    lea 8(%rsp), %rax
    mov %rax, %gs:40(%edi)
    mov (%rsp), %rax
    mov %rax, %gs:48(%edi)
    xor %eax, %eax
    return

function longjmp
function _longjmp
    mov $1, %eax
    test %esi, %esi
    cmovne %esi, %eax
    mov %gs:0(%edi), %rbx
    mov %gs:8(%edi), %rbp
    mov %gs:16(%edi), %r12
    mov %gs:24(%edi), %r13
    mov %gs:32(%edi), %r15
    resume %gs:40(%edi), %gs:48(%edi)
