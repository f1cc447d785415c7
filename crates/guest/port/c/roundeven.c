// Compiled code may call these functions of C23, which musl lacks.

#include <math.h>

// `round` takes a tie away from zero. Halving a tie first makes it go to the even neighbour.
#define ROUND_EVEN(Float, f)                                                                                           \
    Float roundeven##f(Float x) { return fabs##f(x - trunc##f(x)) == 0.5 ? 2 * round##f(x / 2) : round##f(x); }

ROUND_EVEN(float, f)
ROUND_EVEN(double, )
ROUND_EVEN(long double, l)
