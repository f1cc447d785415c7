# A library that needs no compiler. `arm.s` has the same functions.
.intel_syntax noprefix

.macro function name
    .globl \name; .type \name, @function
\name:
    .cfi_startproc
.endm
.macro end name
    ud2; .cfi_endproc; .size \name, . - \name
.endm
.macro checked branch:vararg
    cmp [r14 + r11 - 0x80000000], r14b; je 9f; add r11, r14; \branch
.endm
.macro return
    mov r11d, [rsp]; checked mov [rsp], r11; ret; 9:
.endm

.section .note.palisade, "a", @note
    .balign 4; .long 9, 8, 1; .asciz "Palisade"; .balign 4; .long 1, 1

.data
.globl starts, __palisade_import_host
starts: .quad 0
__palisade_import_host: .quad 0
next: .quad pool
.bss
.globl scratch
scratch: .zero 4096
pool: .zero 65536

.text
function _start
    inc qword ptr [rip + starts]; return
end _start

function malloc
    xor eax, eax; cmp rdi, 4096; ja 1f
    mov rax, [rip + next]; add [rip + next], rdi
1:  return
end malloc

function free
    return
end free

function sum
    lea eax, [rdi + rsi]; return
end sum

# (i32, f32, i64, f64, f32, i64, i64, i64, i32, i64), giving the last argument, and giving the fifth.
function last_integer
    mov rax, [rsp + 8]; return
end last_integer
function fifth_float
    movaps xmm0, xmm2; return
end fifth_float

function load
    mov eax, gs:[edi]; return
end load

function store
    mov r11d, edi; mov [r14 + r11], esi; return
end store

function constant
    mov eax, 7; return
end constant

function trap
end trap

function spin
    jmp spin
end spin

function recurse
    call recurse
end recurse

function to_import
    mov r11d, [rip + __palisade_import_host]; checked jmp r11; 9:
end to_import

# Calls its first argument with its second, and adds the second from a preserved register.
function apply
    push rbx; .cfi_def_cfa_offset 16; .cfi_offset rbx, -16
    mov ebx, esi; mov r11d, edi; mov rdi, rsi; checked call r11
    add eax, ebx; pop rbx; .cfi_def_cfa_offset 8
    return
end apply

# Calls the import with a wild stack pointer.
function lose_stack
    mov r11d, -1; lea rsp, [r14 + r11]; jmp to_import
end lose_stack

# Stores every register that a guest can read at the start of `scratch`.
function dump
    .set place, 0
    .irp register, rax, rbx, rcx, rdx, rsi, rdi, rbp, rsp, r8, r9, r10, r11, r12, r13, r14, r15
        mov [rip + scratch + place], \register; .set place, place + 8
    .endr
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        vmovups [rip + scratch + place], ymm\number; .set place, place + 32
    .endr
    return
end dump

# Rounds up from now on, fills the x87 stack, and leaves an exception pending.
function upset_floats
    push 0x5f80; ldmxcsr [rsp]; mov dword ptr [rsp], 0x0b7e; fldcw [rsp]; pop rax
    .rept 9; fld1; .endr
    return
end upset_floats

# What the canary test mutates. Its arguments point outside.
function victim
    .rept 3
        mov r11d, edi; mov rax, [r14 + r11]; mov [rip + scratch + 1024], rax
        mov rbx, gs:[esi + 8]; mov gs:[edx], rcx; lea r11d, [r8 + 4]; add [r14 + r11], r9
        mov r10d, esi; add r10, r14; movzx eax, cl; movups xmm1, [r10 + rax * 8]; xchg [r10], rbp
        lea r11d, [rsp - 16]; lea rsp, [r14 + r11]; push rdi; pop r12; add rsp, 8; pop r13
        lea r11d, [rip + free]; checked call r11; jmp 8f; 9: ud2; 8:
    .endr
    jmp dump
.globl victim_end
victim_end:
end victim
