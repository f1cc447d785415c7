// The helpers of the Run-time ABI for the Arm Architecture that are other functions under another name.

#include <string.h>

#define MEMORY(align)                                                                                                  \
    void __aeabi_memcpy##align(void *to, const void *from, size_t size) { memcpy(to, from, size); }                    \
    void __aeabi_memmove##align(void *to, const void *from, size_t size) { memmove(to, from, size); }                  \
    void __aeabi_memset##align(void *to, size_t size, int byte) { memset(to, byte, size); }                            \
    void __aeabi_memclr##align(void *to, size_t size) { memset(to, 0, size); }

MEMORY()
MEMORY(4)
MEMORY(8)

int __cxa_atexit(void (*)(void *), void *, void *);

int __aeabi_atexit(void *object, void (*destroy)(void *), void *module) { return __cxa_atexit(destroy, object, module); }
