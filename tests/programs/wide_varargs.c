// With AVX, a 32-byte vector goes in a register, but never to a variadic function.
// RUN: if grep -qw avx2 /proc/cpuinfo; then $ROOT/tests/programs/check halves %s -mavx2; else echo ok; fi
// STDOUT: ok
#include <stdarg.h>

#include "check.h"

typedef float Wide __attribute__((vector_size(32)));
float sum(Wide named, int count, ...);

#if HALF == 1
int main(void) {
    Wide ramp = {1, 2, 3, 4, 5, 6, 7, 8};
    CHECK(sum(ramp, 2, ramp * 10, 0.5, ramp * 100, 0.25) == 8 + 70 + 700 + 0.75f);
    return passed();
}
#else
float sum(Wide named, int count, ...) {
    va_list list;
    va_start(list, count);
    float total = named[7];
    while (count--) {
        total += va_arg(list, Wide)[6];
        total += va_arg(list, double);
    }
    va_end(list);
    return total;
}
#endif
