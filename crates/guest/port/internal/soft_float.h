// Floating-point numbers of any format, taken apart and put together with integer instructions. Results are rounded
// to nearest, ties to even, and raise no exceptions.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __SIZEOF_INT128__
typedef unsigned __int128 Bits;
#else
typedef uint64_t Bits;
#endif

#define INLINE static inline __attribute__((always_inline))
#define WIDTH (8 * (int)sizeof(Bits))
#define TOP_BIT ((Bits)1 << (WIDTH - 1))

// The leading bit of the significand is not stored.
typedef struct {
    int exponent_bits, fraction_bits;
} Format;

#define FORMAT_hf ((Format){5, 10})
#define FORMAT_bf ((Format){8, 7})
#define FORMAT_sf ((Format){8, 23})
#define FORMAT_df ((Format){11, 52})
#define FORMAT_xf ((Format){15, 63})
#define FORMAT_tf ((Format){15, 112})

// If it is FINITE, the significand's top bit is set and is worth 2^exponent, and its lowest bit also stands for any
// that were lost. A NaN has its payload below the top bit.
typedef struct {
    enum { ZERO, FINITE, INFINITE, NOT_A_NUMBER } kind;
    bool is_negative;
    int exponent;
    Bits significand;
} Number;

INLINE Bits shift_right_sticky(Bits bits, int count) {
    return count >= WIDTH ? bits != 0 : bits >> count | (bits >> count << count != bits);
}

// `bits` times 2^scale.
INLINE Number scaled(bool is_negative, Bits bits, int scale) {
    if (bits == 0)
        return (Number){ZERO, is_negative};
    int zeros = __builtin_clzg(bits);
    return (Number){FINITE, is_negative, scale + WIDTH - 1 - zeros, bits << zeros};
}

INLINE Number unpack(Bits bits, Format format) {
    int most = (1 << format.exponent_bits) - 1, field = bits >> format.fraction_bits & most;
    bool is_negative = bits >> (format.exponent_bits + format.fraction_bits) & 1;
    Bits one = (Bits)1 << format.fraction_bits, fraction = bits & (one - 1);
    if (field == most)
        return (Number){fraction ? NOT_A_NUMBER : INFINITE, is_negative, 0, fraction * (TOP_BIT / one)};
    return scaled(is_negative, field ? one | fraction : fraction, (field ? field : 1) - most / 2 - format.fraction_bits);
}

INLINE Bits pack(Number number, Format format) {
    int most = (1 << format.exponent_bits) - 1, field = number.exponent + most / 2;
    int dropped = WIDTH - 1 - format.fraction_bits;
    Bits sign = (Bits)number.is_negative << (format.exponent_bits + format.fraction_bits);
    Bits infinity = sign | (Bits)most << format.fraction_bits;
    if (number.kind == ZERO)
        return sign;
    if (number.kind == NOT_A_NUMBER)
        return infinity | (number.significand | TOP_BIT >> 1) >> dropped;
    if (number.kind == INFINITE || field >= most)
        return infinity;
    Bits significand = field > 0 ? number.significand : shift_right_sticky(number.significand, 1 - field);
    Bits kept = significand >> dropped, rest = significand << (WIDTH - dropped);
    kept += rest > TOP_BIT || (rest == TOP_BIT && kept & 1);
    // The leading bit, and any carry out of it, add to the exponent.
    return sign | (((Bits)(field > 0 ? field - 1 : 0) << format.fraction_bits) + kept);
}

INLINE Number from_unsigned(Bits value) { return scaled(false, value, 0); }
INLINE Number from_signed(Bits value) { return scaled(value >= TOP_BIT, value >= TOP_BIT ? -value : value, 0); }

// Rounds toward zero. What is out of range gives the nearest value that is not.
INLINE Bits to_integer(Number number, bool is_signed) {
    if (number.kind == ZERO || (number.kind == FINITE && number.exponent < 0) || (number.is_negative && !is_signed))
        return 0;
    if (number.kind != FINITE || number.exponent >= WIDTH - is_signed)
        return is_signed ? TOP_BIT - !number.is_negative : (Bits)-1;
    Bits magnitude = number.significand >> (WIDTH - 1 - number.exponent);
    return number.is_negative ? -magnitude : magnitude;
}

// Defines the type `Float_MODE`, with `from_MODE` and `to_MODE`. The bits are volatile, or the optimiser would turn
// tests of them back into calls of the very routines that make them.
#define FLOAT(mode, Type, Integer)                                                                                     \
    typedef Type Float_##mode;                                                                                         \
    INLINE Integer bits_of_##mode(Type x) { return (volatile Integer){__builtin_bit_cast(Integer, x)}; }               \
    INLINE Number from_##mode(Type x) { return unpack(bits_of_##mode(x), FORMAT_##mode); }                             \
    INLINE Type to_##mode(Number x) { return __builtin_bit_cast(Type, (Integer)pack(x, FORMAT_##mode)); }

FLOAT(sf, float, uint32_t)
FLOAT(df, double, uint64_t)
