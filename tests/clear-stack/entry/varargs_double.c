// The save area takes whole vector registers: unused ones, and the upper half of those that carry a double.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include <stdarg.h>

#include "case.h"

NOINLINE uint32_t add_reals(int count, ...) {
  va_list list;
  va_start(list, count);
  snapshot();
  double sum = 0;
  while (count--)
    sum += va_arg(list, double);
  va_end(list);
  return (uint32_t)sum;
}

void run_case(const uint32_t *in, uint32_t *out) {
  soil();
  out[0] = add_reals(1, (double)(int)(in[0] >> 8));
  out[1] = add_reals(3, 1.5, (double)(int)(in[1] >> 8), (float)(int)(in[2] >> 16));
}
