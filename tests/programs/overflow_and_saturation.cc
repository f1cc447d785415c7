// The with.overflow and saturating intrinsics at every width. The flag below makes float casts saturate too.
// RUN: $ROOT/tests/programs/check halves %s -fno-strict-float-cast-overflow
// RUN: $ROOT/tests/programs/check --arm halves %s -fno-strict-float-cast-overflow
// STDOUT: ok
#include "twins.h"

template <class T, class U> static void check_type() {
    Edges<U> edges;
    for (T a : edges)
        for (T b : edges) {
            T result;
            NOTE(__builtin_add_overflow(a, b, &result)), NOTE(result);
            NOTE(__builtin_sub_overflow(a, b, &result)), NOTE(result);
            NOTE(__builtin_mul_overflow(a, b, &result)), NOTE(result);
            if (__builtin_add_overflow(a, T(1), &result) || __builtin_sub_overflow(result, b, &result)) NOTE(a);
            NOTE(__builtin_mul_overflow(a, T(3), &result) ? b : result);
            NOTE(__builtin_elementwise_add_sat(a, b)), NOTE(__builtin_elementwise_sub_sat(a, b));
        }
    const double factors[] = {0, 1, -1, 1 - 0x1p-24, 1 - 0x1p-53, -1 - 0x1p-23, __builtin_inf(), -__builtin_inf(),
                              __builtin_nan("")};
    for (int top = 0; top <= Edges<U>::bits + 1; top++)
        for (double factor : factors) {
            double value = __builtin_ldexp(factor, top);
            NOTE(T(OPAQUE(value))), NOTE(T(OPAQUE(float(value))));
        }
}

template <int Bits> static void check() {
    using U = unsigned _BitInt(Bits);
    check_type<U, U>(), check_type<_BitInt(Bits), U>();
}

static void exercise() {
    check<8>(), check<16>(), check<24>(), check<32>(), check<33>(), check<64>();
#ifdef __SIZEOF_INT128__
    check<65>(), check<128>();
#endif
}
