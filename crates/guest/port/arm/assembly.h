// What assembly needs to obey the sandbox's rules. Every pair starts at a multiple of 8, so no bundle's edge cuts it.

.syntax unified
.arm

.macro function name
    .globl \name
    .type \name, %function
    .balign 16
\name:
.endm

// An instruction whose address is based on `base`.
.macro masked base, instruction:vararg
    .balign 8
    bic \base, \base, #0xc0000000
    \instruction
.endm

.macro set_stack instruction:vararg
    .balign 8
    \instruction
    bic sp, sp, #0xc0000000
.endm

.macro call callee
    .balign 16
    nop; nop; nop
    bl \callee
.endm

.macro jump target
    .balign 8
    bic \target, \target, #0xc000000f
    bx \target
.endm

.section .note.GNU-stack, "", %progbits
.text
