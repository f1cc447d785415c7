// half, long double, fp128 and vectors as arguments and results, alone and inside structs.
// RUN: $ROOT/tests/programs/check halves %s
// STDOUT: ok
#include "passing.h"

template <class T, int Lanes> using Vector = T __attribute__((ext_vector_type(Lanes)));

static void exercise() {
    check_passing<_Float16, Array<_Float16, 3>, Pair<_Float16, float>, __float128, Array<__float128, 2>>();
    check_passing<long double, _Complex long double, Array<long double, 1>, Pair<char, long double>>();
    check_passing<Vector<char, 4>, Vector<short, 4>, Vector<float, 2>, Vector<float, 3>, Vector<char, 16>>();
    check_passing<Vector<double, 2>, Array<Vector<int, 4>, 1>, Vector<int, 8>>();
}
