// Structs by value: every mix of register classes, sizes that fill no whole slot, byval and sret.
// RUN: $ROOT/tests/programs/check halves %s
// RUN: $ROOT/tests/programs/check --arm halves %s
// STDOUT: ok
#include "passing.h"

struct [[gnu::packed]] Packed {
    char tag;
    int32_t value;
};

union Either {
    double real;
    int64_t whole;
};

static void exercise() {
    check_passing<Array<char, 3>, Array<char, 7>, Array<char, 11>, Array<char, 17>, Array<int, 5>, Array<short, 99>>();
    check_passing<Array<float, 2>, Array<float, 3>, Array<double, 2>, Array<double, 4>, Array<float, 5>>();
    check_passing<Pair<int, float>, Pair<double, char>, Pair<int64_t, float>, Pair<int64_t, int64_t>>();
    check_passing<Packed, Either, int64_t, _Complex float, _Complex double>();
}
