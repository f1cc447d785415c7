// An odd number of outgoing arguments, most of them narrower than their slots.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include "case.h"

NOINLINE uint32_t eleven(uint32_t a, uint32_t b, uint32_t c, uint32_t d, uint32_t e, uint32_t f,
                         char g, uint64_t h, short i, _Bool j, uint32_t k) {
  snapshot();
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k;
}

void run_case(const uint32_t *in, uint32_t *out) {
  snapshot();
  out[0] = eleven(in[0], in[1], in[2], in[3], in[4], in[5], in[6] & 63, in[7], in[8] >> 20, in[9] > in[10], in[11]);
}
