// Arithmetic on `__float128`.

#include "soft_float.h"

FLOAT(tf, __float128, Bits)

static const Number INVALID = {NOT_A_NUMBER};

static bool is_smaller(Number a, Number b) {
    if (a.kind != FINITE || b.kind != FINITE)
        return a.kind < b.kind;
    return a.exponent != b.exponent ? a.exponent < b.exponent : a.significand < b.significand;
}

static Number add_to_larger(Number a, Number b) {
    bool subtracts = a.is_negative != b.is_negative;
    if (a.kind == INFINITE && b.kind == INFINITE && subtracts)
        return INVALID;
    if (a.kind == ZERO)
        return (Number){ZERO, a.is_negative && b.is_negative};
    if (a.kind != FINITE || b.kind == ZERO)
        return a;
    // One bit is freed for the carry.
    Bits large = a.significand >> 1, small = shift_right_sticky(b.significand, a.exponent - b.exponent + 1);
    Bits sum = subtracts ? large - small : large + small;
    return scaled(a.is_negative && sum, sum, a.exponent - (WIDTH - 2));
}

static Number add(Number a, Number b) { return is_smaller(a, b) ? add_to_larger(b, a) : add_to_larger(a, b); }

static Number multiply(Number a, Number b) {
    bool is_negative = a.is_negative != b.is_negative, has_zero = a.kind == ZERO || b.kind == ZERO;
    if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER)
        return a.kind == NOT_A_NUMBER ? a : b;
    if (a.kind == INFINITE || b.kind == INFINITE)
        return has_zero ? INVALID : (Number){INFINITE, is_negative};
    unsigned _BitInt(256) product = (unsigned _BitInt(256))a.significand * b.significand;
    return scaled(is_negative, (Bits)(product >> WIDTH) | ((Bits)product != 0), a.exponent + b.exponent - (WIDTH - 2));
}

static Number divide(Number a, Number b) {
    bool is_negative = a.is_negative != b.is_negative;
    if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER)
        return a.kind == NOT_A_NUMBER ? a : b;
    if (a.kind != FINITE || b.kind != FINITE)
        return a.kind == b.kind ? INVALID : (Number){a.kind < b.kind ? ZERO : INFINITE, is_negative};
    Bits remainder = a.significand >> 1, divisor = b.significand >> 1, quotient = 0;
    for (int bit = 0; bit < WIDTH; bit++, remainder <<= 1) {
        quotient += quotient + (remainder >= divisor);
        remainder -= remainder >= divisor ? divisor : 0;
    }
    return scaled(is_negative, quotient | (remainder != 0), a.exponent - b.exponent - (WIDTH - 1));
}

__float128 __addtf3(__float128 a, __float128 b) { return to_tf(add(from_tf(a), from_tf(b))); }
__float128 __subtf3(__float128 a, __float128 b) { return __addtf3(a, -b); }
__float128 __multf3(__float128 a, __float128 b) { return to_tf(multiply(from_tf(a), from_tf(b))); }
__float128 __divtf3(__float128 a, __float128 b) { return to_tf(divide(from_tf(a), from_tf(b))); }

long __unordtf2(__float128 a, __float128 b) {
    return from_tf(a).kind == NOT_A_NUMBER || from_tf(b).kind == NOT_A_NUMBER;
}

// An integer that is ordered as the number is.
static __int128 rank(__float128 x) {
    Bits bits = bits_of_tf(x);
    return bits >= TOP_BIT ? TOP_BIT - bits : bits;
}

static long compare(__float128 a, __float128 b, long unordered) {
    return __unordtf2(a, b) ? unordered : (rank(a) > rank(b)) - (rank(a) < rank(b));
}

long __eqtf2(__float128 a, __float128 b) { return compare(a, b, 1); }
long __netf2(__float128 a, __float128 b) { return compare(a, b, 1); }
long __lttf2(__float128 a, __float128 b) { return compare(a, b, 1); }
long __letf2(__float128 a, __float128 b) { return compare(a, b, 1); }
long __gttf2(__float128 a, __float128 b) { return compare(a, b, -1); }
long __getf2(__float128 a, __float128 b) { return compare(a, b, -1); }
