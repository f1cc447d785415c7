// The first call of a function leaves its arguments, errno and the rounding mode alone.
// RUN: run --lazy --verify-each
// RUN: run --lazy --sandbox
#include <errno.h>
#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>

#define OPAQUE __attribute__((noinline, weak))

typedef struct { long long words[5]; } Large;

OPAQUE double mixed(int a, double b, long long c, float d, int e, double f, int g, double h, int i, double j, int k,
                    double l, int m, double n, double o, double p) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + 12 * l + 13 * m + 14 * n +
         15 * o + 16 * p;
}

OPAQUE double variadic(int count, ...) {
  va_list list;
  va_start(list, count);
  double sum = 0;
  while (count--) sum = 2 * sum + va_arg(list, double);
  va_end(list);
  return sum;
}

OPAQUE Large doubled(Large value) {
  for (int i = 0; i < 5; i++) value.words[i] *= 2;
  return value;
}

OPAQUE int last(int a, int b) { return a - b; }
OPAQUE int tail(int a, int b) { __attribute__((musttail)) return last(b, a); }
OPAQUE int read_errno(void) { return errno; }
OPAQUE int rounds_up(void) { return fegetround() == FE_UPWARD && !fetestexcept(FE_ALL_EXCEPT); }

int main(void) {
  printf("%g\n", mixed(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16));
  printf("%g\n", variadic(9, 1., 2., 3., 4., 5., 6., 7., 8., 9.));
  printf("%lld %d\n", doubled((Large){{1, 2, 3, 4, 5}}).words[4], tail(1, 8));
  errno = 77;
  printf("%d\n", read_errno());
  fesetround(FE_UPWARD), feclearexcept(FE_ALL_EXCEPT);
  printf("%d\n", rounds_up());
}
// STDOUT: 1496
// STDOUT: 1013
// STDOUT: 10 7
// STDOUT: 77
// STDOUT: 1
