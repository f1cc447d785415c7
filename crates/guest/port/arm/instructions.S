// Instructions and calling conventions that C cannot express.

#include "assembly.h"

function __read_environment
    vmrs r0, fpscr
    jump lr

function __write_environment
    vmsr fpscr, r0
    jump lr

function __aeabi_read_tp
    ldr r0, [r9]
    jump lr

// Returns the quotient in r0 and r1, and the remainder in r2 and r3. The four words pushed are the address of the
// remainder, the return address, and the remainder.
.macro divide_with routine
    .fnstart
    .pad #8
    push {r2, r3}
    mov ip, sp
    .save {ip, lr}
    push {ip, lr}
    call \routine
    pop {ip, lr}
    pop {r2, r3}
    jump lr
    .fnend
.endm

function __aeabi_uldivmod
    divide_with __udivmoddi4

function __aeabi_ldivmod
    divide_with __divmoddi4
