// What assembly needs to obey the sandbox's rules.

.macro function name
    .globl \name
    .type \name, @function
\name:
.endm

// Turns r11, whose upper half is zero, into a checked address of code. The trap is at the next label 9.
.macro check_target
    cmp %r14b, -0x80000000(%r14, %r11)
    je 9f
    add %r14, %r11
.endm

.macro return
    mov (%rsp), %r11d
    check_target
    mov %r11, (%rsp)
    ret
9:  ud2
.endm

// Both operands are 32 bits wide.
.macro resume stack, code
    mov \stack, %r11d
    lea (%r14, %r11), %rsp
    mov \code, %r11d
    check_target
    jmp *%r11
9:  ud2
.endm

.section .note.GNU-stack, "", @progbits
.text
