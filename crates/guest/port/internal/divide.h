// Long division, for integers that have no instruction. Division by zero traps.
#pragma once

// Defines `divide_MODE`, which returns the quotient, `divide_signed_MODE`, and the four routines that compiled code
// calls. `shortcut` may return from `divide_MODE` early.
#define DIVISION(Unsigned, Signed, mode, shortcut)                                                                     \
    static inline Unsigned divide_##mode(Unsigned a, Unsigned b, Unsigned *remainder) {                                \
        if (b == 0)                                                                                                    \
            __builtin_trap();                                                                                          \
        Unsigned quotient = 0;                                                                                         \
        shortcut;                                                                                                      \
        if (a >= b) {                                                                                                  \
            int shift = __builtin_clzg(b) - __builtin_clzg(a);                                                         \
            for (b <<= shift; shift >= 0; shift--, b >>= 1) {                                                          \
                quotient += quotient + (a >= b);                                                                       \
                a -= a >= b ? b : 0;                                                                                   \
            }                                                                                                          \
        }                                                                                                              \
        *remainder = a;                                                                                                \
        return quotient;                                                                                               \
    }                                                                                                                  \
                                                                                                                       \
    static inline Unsigned divide_signed_##mode(Signed a, Signed b, Unsigned *remainder) {                             \
        Unsigned quotient = divide_##mode(a < 0 ? -(Unsigned)a : a, b < 0 ? -(Unsigned)b : b, remainder);              \
        *remainder = a < 0 ? -*remainder : *remainder;                                                                 \
        return (a < 0) != (b < 0) ? -quotient : quotient;                                                              \
    }                                                                                                                  \
                                                                                                                       \
    Unsigned __udiv##mode##3(Unsigned a, Unsigned b) { return divide_##mode(a, b, &a); }                               \
    Unsigned __umod##mode##3(Unsigned a, Unsigned b) { return divide_##mode(a, b, &a), a; }                            \
    Signed __div##mode##3(Signed a, Signed b) { return divide_signed_##mode(a, b, (Unsigned *)&a); }                   \
    Signed __mod##mode##3(Signed a, Signed b) { return divide_signed_##mode(a, b, (Unsigned *)&a), a; }
