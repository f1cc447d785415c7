@ A library that needs no compiler. `x86_64.s` has the same functions.
.syntax unified
.arm
.fpu vfpv3-d16

.macro function name
    .globl \name; .type \name, %function; .balign 16
\name:
    .fnstart
.endm
.macro end name
    .inst 0xe7fedef0; .fnend; .size \name, . - \name; .balign 16
.endm
.macro masked register, access:vararg
    .balign 8; bic ip, \register, #0xc0000000; \access
.endm
.macro address register, name
    movw \register, #:lower16:\name; movt \register, #:upper16:\name
.endm
.macro call register
    .balign 16; nop; nop; bic ip, \register, #0xc000000f; blx ip
.endm
.macro return
    .balign 8; bic lr, lr, #0xc000000f; bx lr
.endm

.section .note.palisade, "a", %note
    .balign 4; .long 9, 8, 1; .asciz "Palisade"; .balign 4; .long 1, 1

.data
.globl starts, __palisade_import_host
starts: .long 0
__palisade_import_host: .long 0
next: .long pool
.bss
.globl scratch
.balign 8
scratch: .zero 4096
pool: .zero 65536

.text
function _start
    address r0, starts; masked r0, ldr r1, [ip]; add r1, #1; masked r0, str r1, [ip]; return
end _start

function malloc
    mov r1, r0; mov r0, #0; cmp r1, #4096; bhi 1f
    address r2, next; masked r2, ldr r0, [ip]; add r1, r0; masked r2, str r1, [ip]
1:  return
end malloc

function free
    return
end free

function sum
    add r0, r1; return
end sum

@ (i32, f32, i64, f64, f32, i64, i64, i64, i32, i64), giving the last argument, and giving the fifth.
function last_integer
    ldrd r0, r1, [sp, #32]; return
end last_integer
function fifth_float
    vmov.f32 s0, s1; return
end fifth_float

function load
    masked r0, ldr r0, [ip]; return
end load

function store
    masked r0, str r1, [ip]; return
end store

function constant
    mov r0, #7; return
end constant

function trap
end trap

function spin
    b spin
end spin

function recurse
    .save {r4, lr}
    push {r4, lr}; nop; nop; bl recurse
end recurse

function to_import
    address ip, __palisade_import_host; masked ip, ldr ip, [ip]; bic ip, ip, #0xc000000f; bx ip
end to_import

@ Calls its first argument with its second, and adds the second from a preserved register.
function apply
    .save {r4, lr}
    push {r4, lr}; mov r2, r0; mov r0, r1; mov r4, r1; call r2
    add r0, r4; pop {r4, lr}; return
end apply

@ Calls the import with a wild stack pointer.
function lose_stack
    mvn ip, #0; bic sp, ip, #0xc0000000; b to_import
end lose_stack

@ Stores every register that a guest can read at the start of `scratch`.
function dump
    push {r0-r8, r10-r12}; vpush {d0-d15}; address r0, scratch
    .rept 11
        pop {r1-r3, ip}; .balign 8; bic r0, r0, #0xc0000000; stm r0!, {r1-r3, ip}
    .endr
    return
end dump

@ Rounds up from now on.
function upset_floats
    mov r0, #0x400000; vmsr fpscr, r0; return
end upset_floats

function thread_pointer
    ldr r0, [r9]; return
end thread_pointer

@ What the canary test mutates. Its arguments point outside.
function victim
    mov r8, lr
    .rept 3
        masked r0, ldr r4, [ip]; masked r1, str r2, [ip, #4]; masked r2, ldm ip, {r5-r7}; masked r3, vldr d1, [ip]
        masked r1, strd r2, r3, [ip], r0; push {r0, r1}; pop {r10, r11}
        sub sp, #8; bic sp, #0xc0000000; add sp, #8; bic sp, #0xc0000000; address lr, free; call lr
    .endr
    mov lr, r8; b dump
.globl victim_end
victim_end:
end victim
