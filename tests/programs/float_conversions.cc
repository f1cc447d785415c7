// Conversions between integers and floats at every power of two, at ties, and where rounding twice goes wrong.
// RUN: $ROOT/tests/programs/check halves %s
// RUN: $ROOT/tests/programs/check --arm halves %s
// STDOUT: ok
#include "twins.h"

template <class F, class U, class S> static void from_integer() {
    constexpr int bits = 8 * sizeof(U);
    for (int top = 0; top < bits; top++)
        for (int low = 0; low <= top; low++)
            for (int step = -1; step <= 1; step++) {
                if (low > 1 && top - low != 11 && top - low != 24 && top - low != 53 && top - low != 64) continue;
                U value = OPAQUE(U((U(1) << top) + (U(1) << low) + U(step)));
                NOTE(F(value)), NOTE(F(U(~value))), NOTE(F(S(value))), NOTE(F(S(-value)));
            }
}

template <class F, class U, class S> static void to_integer() {
    constexpr int bits = 8 * sizeof(U);
    const double factors[] = {0, 0.5, 1 - 0x1p-24, 1 - 0x1p-53, 1, 1 + 0x1p-52, 1 + 0x1p-23, 1.5};
    for (int top = 0; top <= bits; top++)
        for (double factor : factors) {
            F value = OPAQUE(F(__builtin_ldexp(factor, top)));
            if (double(value) < __builtin_ldexp(1, bits)) NOTE(U(value));
            if (double(value) < __builtin_ldexp(1, bits - 1)) NOTE(S(value));
            if (double(value) <= __builtin_ldexp(1, bits - 1)) NOTE(S(-value));
            if (value < 1) NOTE(U(-value));
        }
}

template <class F, class U, class S> static void both_ways() { from_integer<F, U, S>(), to_integer<F, U, S>(); }

template <class F> static void check() {
    both_ways<F, uint8_t, int8_t>(), both_ways<F, uint16_t, int16_t>();
    both_ways<F, uint32_t, int32_t>(), both_ways<F, uint64_t, int64_t>();
#ifdef __SIZEOF_INT128__
    both_ways<F, unsigned __int128, __int128>();
#endif
    const double narrowed[] = {-0.0, 0x1p-1074, 0x1p-150, 0x1.8p-150, 0x1.8p-25, 65519.9, 65520, 0x1.ffffffp127,
                               1 + 0x1p-24, 1 + 0x1p-11 + 0x1p-40, -__builtin_inf(), __builtin_nan("")};
    for (double value : narrowed) NOTE(F(OPAQUE(value))), NOTE(double(OPAQUE(F(value))));
}

static void exercise() {
    check<float>(), check<double>();
#ifdef __x86_64__
    check<_Float16>(), check<long double>(), check<__float128>();
#endif
}
