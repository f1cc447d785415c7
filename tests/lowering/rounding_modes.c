// Arithmetic sees the rounding mode of its place, and raises its exceptions there even if its result is unused.
// FLAGS: -ffp-model=strict
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

__attribute__((noinline)) static void divide_in_each_mode(double a, double b) {
    const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
    for (int i = 0; i < 4; i++) {
        fesetround(modes[i]);
        double quotient = a / b;
        float narrow = (float)-quotient;
        int mode = FLT_ROUNDS;
        fesetround(FE_TONEAREST);
        printf("%d %a %a\n", mode, quotient, narrow);
    }
}

__attribute__((noinline)) static void raise_flags(double zero, double nan) {
    feclearexcept(FE_ALL_EXCEPT);
    double unused = 1 / zero;
    (void)unused;
    int divided = fetestexcept(FE_DIVBYZERO) != 0;
    int equal = nan == zero;
    int quiet = fetestexcept(FE_INVALID) != 0;
    int less = nan < zero;
    printf("%d %d %d %d %d\n", divided, equal, quiet, less, fetestexcept(FE_INVALID) != 0);
}

int main(void) {
    volatile double one = 1, three = 3, zero = 0, nan = NAN;
    divide_in_each_mode(one, three);
    raise_flags(zero, nan);
}
// STDOUT: 1 0x1.5555555555555p-2 -0x1.555556p-2
// STDOUT: 3 0x1.5555555555555p-2 -0x1.555556p-2
// STDOUT: 2 0x1.5555555555556p-2 -0x1.555554p-2
// STDOUT: 0 0x1.5555555555555p-2 -0x1.555554p-2
// STDOUT: 1 0 0 0 1
