# The firmware of the emulated machine: it enters long mode with AVX-512 on, copies the program from its own
# start to 1 MiB, and calls it.
        .incbin "program"
        .org 0x1f0000
        .code16
entry:  xor %ax, %ax
        mov %ax, %ds
        movl $0x2003, 0x1000            # The first and the fourth GiB, each mapped to itself.
        movl $0x00000083, 0x2000
        movl $0xc0000083, 0x2018
        mov $0x1000, %eax
        mov %eax, %cr3
        mov $0x40620, %eax              # XSAVE, SSE and wide page tables.
        mov %eax, %cr4
        mov $0xc0000080, %ecx
        rdmsr
        or $0x100, %eax                 # Long mode.
        wrmsr
        lgdtl %cs:table - entry
        mov $0x80000033, %eax           # Paging and protection.
        mov %eax, %cr0
        ljmpl $8, $0xf0000 + long - entry
        .code64
long:   xor %ecx, %ecx
        xor %edx, %edx
        mov $0xe7, %eax                 # Every kind of vector and mask register.
        xsetbv
        fninit
        mov $0x80000, %esp
        mov $0xffe00000, %esi
        mov $0x100000, %edi
        mov %edi, %eax
        mov $0x1f0000 / 8, %ecx
        rep movsq
        call *%rax
table:  .word 15
        .long 0xf0000 + table - entry
        .word 0
        .quad 0x00209b0000000000
        .org 0x1ffff0
        .code16
        ljmp $0xf000, $0
        .org 0x200000
