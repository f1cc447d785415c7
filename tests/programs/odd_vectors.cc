// Vectors that are shorter or longer than a register, or have an odd number of lanes.
// RUN: $ROOT/tests/programs/check halves %s -fwrapv -ffp-contract=off
// RUN: $ROOT/tests/programs/check --arm halves %s -fwrapv -ffp-contract=off
// STDOUT: ok
#include "twins.h"

template <class T, int Lanes> using Vector = T __attribute__((ext_vector_type(Lanes)));

template <class T, int Lanes> static void check() {
    using V = Vector<T, Lanes>;
    uint64_t seed = OPAQUE(Lanes);
    for (int turn = 0; turn < 40; turn++) {
        V a, b;
        for (int lane = 0; lane < Lanes; lane++) {
            a[lane] = T(int64_t(seed = scramble(seed)));
            b[lane] = seed % 4 ? T(int64_t(seed = scramble(seed))) : a[lane];
        }
        a = OPAQUE(a), b = OPAQUE(b);
        NOTE(a + b), NOTE(a - b), NOTE(a * b), NOTE(a <= b), NOTE(a == b ? -a : b);
        NOTE(__builtin_shufflevector(a, b, Lanes - 1, Lanes, 0, 2 * Lanes - 1, 0));
        NOTE(__builtin_convertvector(a, Vector<double, Lanes>));
        if constexpr (__is_floating_point(T)) {
            NOTE(a / b), NOTE(__builtin_elementwise_abs(a));
        } else {
            V shift = b & V(8 * sizeof(T) - 1), divisor = b | V(2);
            divisor = divisor == V(-1) ? V(7) : divisor;
            NOTE(a << shift), NOTE(a >> shift), NOTE(a / divisor), NOTE(a % divisor);
            NOTE(__builtin_elementwise_min(a, b)), NOTE(__builtin_elementwise_add_sat(a, b));
            NOTE(__builtin_reduce_add(a)), NOTE(__builtin_reduce_and(a | b)), NOTE(__builtin_reduce_max(a));
            NOTE(__builtin_convertvector(a, Vector<int16_t, Lanes>));
        }
        a[turn % Lanes] = b[(turn + 1) % Lanes];
        NOTE(a);
    }
}

static void exercise() {
    check<int8_t, 3>(), check<uint8_t, 7>(), check<int8_t, 17>(), check<uint8_t, 32>();
    check<int16_t, 5>(), check<uint16_t, 16>(), check<int32_t, 1>(), check<uint32_t, 3>(), check<int32_t, 9>();
    check<int64_t, 3>(), check<uint64_t, 2>(), check<float, 3>(), check<float, 7>(), check<double, 5>();
}
