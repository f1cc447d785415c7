// An x87 store writes 10 bytes of a 16-byte local, spill slot or argument slot.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include "case.h"

NOINLINE long double average(long double a, long double b) {
  long double sum = a + b;
  snapshot();
  return sum / 2;
}

void run_case(const uint32_t *in, uint32_t *out) {
  long double samples[3] = {in[0], in[1], in[2]};
  escape(samples);
  soil();
  out[0] = (uint32_t)average(average(samples[0], samples[1]), samples[2]);
}
