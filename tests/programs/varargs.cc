// Variadic calls past the end of both register files, with va_copy and a va_list handed to the other half.
// RUN: $ROOT/tests/programs/check halves %s
// RUN: $ROOT/tests/programs/check --arm halves %s
// STDOUT: ok
#include <stdarg.h>

#include "passing.h"

template <class... Types> static void read_all(va_list list) { (NOTE(va_arg(list, Types)), ...); }

template <class... Types> static double callee(void (*reader)(va_list), double named, ...) {
    va_list list, copy;
    va_start(list, named);
    va_copy(copy, list);
    (NOTE(va_arg(list, Types)), ...);
    reader(copy);
    va_end(copy);
    va_end(list);
    return named * 2;
}

template <class... Types> static void check() {
    NOTE(other_half(callee<Types...>)(read_all<Types...>, 1.25, sample<Types>()...));
}

template <class... Types> static void check_repeated() {
    check<Types...>();
    check<int, Types..., Types..., Types..., Types..., Types..., Types..., Types..., Types..., Types...>();
}

static void exercise() {
    check_repeated<>();
    check_repeated<double>();
    check_repeated<int, int64_t>();
    check_repeated<double, int, long double>();
    check_repeated<Pair<double, int>, Array<float, 3>>();
    check_repeated<Array<char, 3>, Array<int, 7>, double>();

    char text[64];
    snprintf(text, sizeof text, "%d %.2f %lld %.1Lf %.3f", -1, OPAQUE(0.25), 1LL << 40, 2.5L, OPAQUE(0.125f));
    CHECK(strcmp(text, "-1 0.25 1099511627776 2.5 0.125") == 0);
}
