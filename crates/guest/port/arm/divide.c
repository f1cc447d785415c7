// Division of integers, under libgcc's names and those of the Run-time ABI for the Arm Architecture.

#include "divide.h"
#include <features.h>
#include <stdint.h>

DIVISION(uint32_t, int32_t, si, )

static inline uint64_t divide_words(uint32_t a, uint32_t b, uint64_t *remainder) {
    uint32_t quotient = divide_si(a, b, &a);
    *remainder = a;
    return quotient;
}

DIVISION(uint64_t, int64_t, di, if ((a | b) >> 32 == 0) return divide_words(a, b, remainder))

weak_alias(__udivsi3, __aeabi_uidiv);
weak_alias(__divsi3, __aeabi_idiv);

// The quotient is in r0 and the remainder in r1.
uint64_t __aeabi_uidivmod(uint32_t a, uint32_t b) {
    uint32_t remainder, quotient = divide_si(a, b, &remainder);
    return (uint64_t)remainder << 32 | quotient;
}

uint64_t __aeabi_idivmod(int32_t a, int32_t b) {
    uint32_t remainder, quotient = divide_signed_si(a, b, &remainder);
    return (uint64_t)remainder << 32 | quotient;
}

// C cannot return four registers, so `__aeabi_ldivmod` and `__aeabi_uldivmod` are assembly around these.
uint64_t __udivmoddi4(uint64_t a, uint64_t b, uint64_t *remainder) { return divide_di(a, b, remainder); }
int64_t __divmoddi4(int64_t a, int64_t b, uint64_t *remainder) { return divide_signed_di(a, b, remainder); }
