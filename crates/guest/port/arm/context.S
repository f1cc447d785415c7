// Saves and restores the unwinder's registers: r0 to r15 in order, except r9, which is the sandbox's own.

#include "assembly.h"

function unw_getcontext
function __unw_getcontext
    masked r0, stmia r0, {r0-r8}
    add r0, r0, #40
    mov ip, sp
    masked r0, stmia r0, {r10, r11}
    masked r0, str ip, [r0, #12]
    masked r0, str lr, [r0, #16]
    masked r0, str lr, [r0, #20]
    mov r0, #0
    jump lr

// The rest are members of `libunwind::Registers_arm`. The registers lie on the stack that is being left, but nothing
// can overwrite them before the jump.
function _ZN9libunwind13Registers_arm20restoreCoreAndJumpToEv
    add lr, r0, #40
    masked r0, ldr ip, [r0, #52]
    set_stack mov sp, ip
    masked lr, ldmia lr, {r10, r11}
    masked r0, ldr ip, [r0, #60]
    masked r0, ldr lr, [r0, #56]
    masked r0, ldmia r0, {r0-r8}
    jump ip

function _ZN9libunwind13Registers_arm16saveVFPWithFSTMDEPv
function _ZN9libunwind13Registers_arm16saveVFPWithFSTMXEPv
    masked r0, vstmia r0, {d0-d15}
    jump lr

function _ZN9libunwind13Registers_arm19restoreVFPWithFLDMDEPv
function _ZN9libunwind13Registers_arm19restoreVFPWithFLDMXEPv
    masked r0, vldmia r0, {d0-d15}
    jump lr

// d16 to d31 are never preserved, so no frame has them.
function _ZN9libunwind13Registers_arm9saveVFPv3EPv
function _ZN9libunwind13Registers_arm12restoreVFPv3EPv
    jump lr
