// All fourteen float predicates as a value, a branch, a select and a vector mask, with NaN on either side.
// RUN: $ROOT/tests/programs/check whole %s
// RUN: $ROOT/tests/programs/check --arm whole %s
// STDOUT: ok
#include "check.h"

enum Relation { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

static const struct {
    double value;
    int rank;  // 0 for NaN
} samples[] = {{__builtin_nan(""), 0}, {-__builtin_nan(""), 0}, {-__builtin_inf(), 1}, {-1.5, 2},
               {-0.0, 3}, {0.0, 3}, {0x1p-20, 4}, {1.5, 5}, {__builtin_inf(), 6}};

static int calls;
NOINLINE static void count_call() { calls++; }

template <class F, int Truth, auto compare> struct Predicate {
    NOINLINE static bool value(F a, F b) { return compare(a, b); }
    NOINLINE static void branch(F a, F b) { if (compare(a, b)) count_call(); }
    NOINLINE static int select(F a, F b, int yes, int no) { return compare(a, b) ? yes : no; }
    NOINLINE static F pick(F a, F b) { return compare(a, b) ? a : b; }

    static void check() {
        for (auto left : samples)
            for (auto right : samples) {
                int order = left.rank < right.rank ? LESS : left.rank == right.rank ? EQUAL : GREATER;
                bool expected = Truth & (left.rank && right.rank ? order : UNORDERED);
                F a = OPAQUE(F(left.value)), b = OPAQUE(F(right.value));
                calls = 0;
                branch(a, b);
                CHECK(calls == expected && value(a, b) == expected);
                CHECK(select(a, b, OPAQUE(5), OPAQUE(9)) == (expected ? 5 : 9));
                double picked = pick(a, b);
                auto wanted = expected ? left : right;
                CHECK(wanted.rank ? memcmp(&picked, &wanted.value, sizeof picked) == 0 : picked != picked);
                if constexpr (sizeof(F) == 4 || sizeof(F) == 8) {
                    using Vector = F __attribute__((ext_vector_type(4)));
                    auto mask = OPAQUE(compare(OPAQUE(Vector(a)), OPAQUE(Vector(b))));
                    for (int lane = 0; lane < 4; lane++) CHECK(mask[lane] == -expected);
                }
            }
    }
};

#define BOTH_SENSES(truth, test)                                            \
    Predicate<F, truth, [](auto a, auto b) { return test; }>::check();      \
    Predicate<F, 15 - (truth), [](auto a, auto b) { return !(test); }>::check()

template <class F> static void check() {
    BOTH_SENSES(LESS, a < b);
    BOTH_SENSES(EQUAL, a == b);
    BOTH_SENSES(GREATER, a > b);
    BOTH_SENSES(LESS | EQUAL, a <= b);
    BOTH_SENSES(GREATER | EQUAL, a >= b);
    BOTH_SENSES(LESS | GREATER, a < b || a > b);
    BOTH_SENSES(UNORDERED, a != a || b != b);
}

int main() {
    check<float>(), check<double>();
#ifdef __x86_64__
    check<_Float16>(), check<long double>(), check<__float128>();
#endif
    return passed();
}
