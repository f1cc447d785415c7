// A `jmp_buf` holds the preserved registers, the stack pointer and the return address. There are no signals to mask.

#include "assembly.h"

function setjmp
function _setjmp
function __setjmp
function sigsetjmp
function __sigsetjmp
    mov ip, sp
    masked r0, stmia r0!, {r4-r8, r10, r11, ip, lr}
    masked r0, vstmia r0, {d8-d15}
    mov r0, #0
    jump lr

function longjmp
function _longjmp
    masked r0, ldmia r0!, {r4-r8, r10, r11, ip, lr}
    masked r0, vldmia r0, {d8-d15}
    set_stack mov sp, ip
    movs r0, r1
    moveq r0, #1
    jump lr
