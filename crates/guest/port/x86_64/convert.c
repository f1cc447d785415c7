// The conversions between numbers that have no instruction.

#include "soft_float.h"

FLOAT(hf, _Float16, uint16_t)
FLOAT(bf, __bf16, uint16_t)
FLOAT(tf, __float128, Bits)

// The x87 format stores the leading bit.
typedef long double Float_xf;
typedef union {
    long double value;
    struct {
        uint64_t significand;
        uint16_t sign_and_exponent;
    };
} Extended;

INLINE Number from_xf(long double x) {
    Extended parts = {x};
    return unpack((Bits)parts.sign_and_exponent << 63 | (parts.significand & INT64_MAX), FORMAT_xf);
}

INLINE long double to_xf(Number x) {
    Bits bits = pack(x, FORMAT_xf);
    uint64_t leading = (bits >> 63 & 0x7fff) != 0;
    return (Extended){.significand = leading << 63 | (bits & INT64_MAX), .sign_and_exponent = bits >> 63}.value;
}

#define RESIZE(verb, from, to)                                                                                         \
    Float_##to __##verb##from##to##2(Float_##from x) { return to_##to(from_##from(x)); }

RESIZE(extend, hf, sf)
RESIZE(extend, sf, tf)
RESIZE(extend, df, tf)
RESIZE(extend, xf, tf)
RESIZE(trunc, sf, hf)
RESIZE(trunc, df, hf)
RESIZE(trunc, xf, hf)
RESIZE(trunc, tf, hf)
RESIZE(trunc, df, bf)
RESIZE(trunc, xf, bf)
RESIZE(trunc, tf, bf)
RESIZE(trunc, tf, sf)
RESIZE(trunc, tf, df)
RESIZE(trunc, tf, xf)

#define INTEGERS(mode)                                                                                                 \
    Float_##mode __floatti##mode(__int128 x) { return to_##mode(from_signed(x)); }                                     \
    Float_##mode __floatunti##mode(Bits x) { return to_##mode(from_unsigned(x)); }                                     \
    __int128 __fix##mode##ti(Float_##mode x) { return to_integer(from_##mode(x), true); }                              \
    Bits __fixuns##mode##ti(Float_##mode x) { return to_integer(from_##mode(x), false); }

INTEGERS(sf)
INTEGERS(df)
INTEGERS(xf)
INTEGERS(tf)
