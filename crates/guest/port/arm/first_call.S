// Where the stub of a lazy function goes until the host has compiled it. ip holds the address of the stub's slot.

#include "assembly.h"

function __palisade_first_call
    push {r0-r4, lr}
    vpush {d0-d7}
    mov r0, ip
    movw ip, #:lower16:__palisade_import_palisade_first_call
    movt ip, #:upper16:__palisade_import_palisade_first_call
    masked ip, ldr ip, [ip]
    .balign 16
    nop; nop
    bic ip, ip, #0xc000000f
    blx ip
    mov ip, r0
    vpop {d0-d7}
    pop {r0-r4, lr}
    jump ip

.bss
.globl __palisade_import_palisade_first_call
.type __palisade_import_palisade_first_call, %object
.size __palisade_import_palisade_first_call, 4
.balign 4
__palisade_import_palisade_first_call:
    .zero 4
