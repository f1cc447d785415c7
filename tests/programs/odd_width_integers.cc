// Integers of odd and large widths. Results that wrapped feed operations that would see stray high bits.
// RUN: $ROOT/tests/programs/check halves %s
// RUN: $ROOT/tests/programs/check --arm halves %s
// STDOUT: ok
#include "twins.h"

template <int Bits> static void check() {
    using U = unsigned _BitInt(Bits);
    using S = _BitInt(Bits);
    Edges<U> edges;
    unsigned turn = 0;
    for (U a : edges)
        for (U b : edges) {
            U sum = a + b, difference = a - b, product = a * b;
            unsigned shift = turn++ % Bits;
            NOTE(sum), NOTE(difference), NOTE(product), NOTE(~a ^ b);
            NOTE(sum < b), NOTE(S(difference) <= S(a)), NOTE(product == a), NOTE(S(sum) > S(b) ? product : a);
            NOTE(a << shift), NOTE(sum >> shift), NOTE(S(product) >> shift);
            NOTE(uint64_t(product)), NOTE(int64_t(S(sum))), NOTE(_BitInt(128)(S(difference)));
            if (b != 0) NOTE(sum / b), NOTE(product % b);
            if (b != 0 && S(b) != -1) NOTE(S(difference) / S(b)), NOTE(S(sum) % S(b));
        }
}

static void exercise() {
    check<2>(), check<7>(), check<9>(), check<24>(), check<31>(), check<33>(), check<48>(), check<63>();
    check<64>(), check<65>(), check<96>(), check<127>(), check<128>();
#if __BITINT_MAXWIDTH__ > 128
    check<129>(), check<256>();
#endif
}
