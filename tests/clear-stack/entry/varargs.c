// The register save area also receives the argument registers that the call does not use.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include <stdarg.h>

#include "case.h"

NOINLINE uint32_t add_words(int count, ...) {
  va_list list;
  va_start(list, count);
  snapshot();
  uint32_t sum = 0;
  while (count--)
    sum += va_arg(list, uint32_t);
  va_end(list);
  return sum;
}

void run_case(const uint32_t *in, uint32_t *out) {
  soil();
  out[0] = add_words(1, in[0]);
  out[1] = add_words(0);
  out[2] = add_words(8, in[0], in[1], in[2], in[3], in[4], in[5], in[6], in[7]);
}
