// Optimised callees trust the caller to extend bool, char and short, whatever the rest of the register held.
// RUN: $ROOT/tests/programs/check halves %s
// RUN: $ROOT/tests/programs/check --arm halves %s
// STDOUT: ok
#include "twins.h"

template <class T> static int weigh(T a, T b, T c, T d, T e, T f, T g, T h) {
    return a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + 17 * g + 19 * h;
}

template <class T> static T narrow(uint64_t x, uint64_t y) { return __is_same(T, bool) ? x < y : T(x + y); }
template <class T> static int forward(int (*next)(T), uint64_t x) { return next(T(x * 3)); }
template <class T> static int widen(T value) { return value; }

template <class T> static void check() {
    auto *weigh_there = other_half(weigh<T>);
    auto *narrow_there = other_half(narrow<T>);
    auto *forward_there = other_half(forward<T>);
    Edges<uint64_t> edges;
    for (uint64_t x : edges)
        for (uint64_t y : edges) {
            NOTE(weigh_there(T(x), T(x + y), T(x < y), T(x >> 8), T(~y), T(x * y), T(x - y), T(-1)));
            NOTE(int64_t(narrow_there(x, y)));
            NOTE(forward_there(widen<T>, x ^ y));
        }
}

static void exercise() { check<bool>(), check<int8_t>(), check<uint8_t>(), check<int16_t>(), check<uint16_t>(); }
