// Frames just over one page and of many pages, with all argument registers in use.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include "case.h"

NOINLINE uint32_t many_pages(uint32_t a, uint32_t b, uint32_t c, uint32_t d, uint32_t e, uint32_t f, double g) {
  unsigned char buffer[300007];
  buffer[150000] = a;
  escape(buffer);
  snapshot();
  return buffer[150000] + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + (uint32_t)g;
}

void run_case(const uint32_t *in, uint32_t *out) {
  unsigned char buffer[4099];
  buffer[4098] = in[0];
  escape(buffer);
  out[0] = many_pages(in[0], in[1], in[2], in[3], in[4], in[5], in[6]);
  out[1] = buffer[4098];
}
