// Exceptions, type information and static variables.

#define _LIBCXXABI_BUILDING_LIBRARY
#include <libcxxabi/src/abort_message.cpp>
#include <libcxxabi/src/cxa_aux_runtime.cpp>
#include <libcxxabi/src/cxa_default_handlers.cpp>
// Its one piece of assembly breaks the sandbox's rules. Ours is below.
#define asm(text)
#include <libcxxabi/src/cxa_exception.cpp>
#undef asm
#include <libcxxabi/src/cxa_exception_storage.cpp>
#include <libcxxabi/src/cxa_guard.cpp>
#include <libcxxabi/src/cxa_handlers.cpp>
#include <libcxxabi/src/cxa_personality.cpp>
#include <libcxxabi/src/cxa_thread_atexit.cpp>
#include <libcxxabi/src/cxa_vector.cpp>
#include <libcxxabi/src/cxa_virtual.cpp>
#include <libcxxabi/src/fallback_malloc.cpp>
#include <libcxxabi/src/private_typeinfo.cpp>
#include <libcxxabi/src/stdlib_exception.cpp>
#include <libcxxabi/src/stdlib_stdexcept.cpp>
#include <libcxxabi/src/stdlib_typeinfo.cpp>

#ifdef __arm__
// The unwinder expects the frame of the cleanup to be the caller of `_Unwind_Resume`. The call ends its bundle.
asm(R"(
    .pushsection .text.__cxa_end_cleanup, "ax", %progbits
    .globl __cxa_end_cleanup
    .type __cxa_end_cleanup, %function
    .balign 16
__cxa_end_cleanup:
    push {r1, r2, r3, lr}
    nop
    nop
    bl __cxa_end_cleanup_impl
    pop {r1, r2, r3, lr}
    b _Unwind_Resume
    .popsection
)");
#endif
