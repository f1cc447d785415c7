// Instructions that C cannot express.

#include "assembly.h"

#define EXCEPTIONS 0x3f
// As the x87 control word has it. MXCSR has it three bits higher.
#define ROUNDING 0xc00

// An exception is raised if either unit says so.
function __read_environment
    fnstsw %ax
    stmxcsr -4(%rsp)
    mov -4(%rsp), %ecx
    or %ecx, %eax
    and $EXCEPTIONS, %eax
    shr $3, %ecx
    and $ROUNDING, %ecx
    or %ecx, %eax
    return

// Both units get the rounding mode, and MXCSR alone gets the exceptions.
function __write_environment
    mov %edi, %eax
    and $ROUNDING, %eax
    and $EXCEPTIONS, %edi
    fnclex
    fnstcw -4(%rsp)
    andw $~ROUNDING, -4(%rsp)
    or %ax, -4(%rsp)
    fldcw -4(%rsp)
    lea (%rdi, %rax, 8), %eax
    stmxcsr -4(%rsp)
    andl $~(ROUNDING << 3 | EXCEPTIONS), -4(%rsp)
    or %eax, -4(%rsp)
    ldmxcsr -4(%rsp)
    return

function __divide_two_words
    mov %rdx, %rcx
    mov %rdi, %rax
    mov %rsi, %rdx
    div %rcx
    return
