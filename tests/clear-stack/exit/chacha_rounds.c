// ChaCha-like rounds: sixteen live words force spills that no source-level wipe can name.
// RUN: $ROOT/tests/clear-stack/check exit %s --clear-stack=exit
#include "case.h"

#define HALF(a, b, d, by) x[a] += x[b], x[d] = rotate(x[d] ^ x[a], by)
#define QUARTER(a, b, c, d) HALF(a, b, d, 15), HALF(c, d, b, 11), HALF(a, b, d, 9), HALF(c, d, b, 5)

void run_case(const uint32_t *key, uint32_t *out) {
  uint32_t x[WORDS];
  for (int i = 0; i < WORDS; i++)
    x[i] = key[i] + i;
  for (int round = 0; round < 10; round++) {
    QUARTER(0, 4, 8, 12), QUARTER(1, 5, 9, 13), QUARTER(2, 6, 10, 14), QUARTER(3, 7, 11, 15);
    QUARTER(0, 5, 10, 15), QUARTER(1, 6, 11, 12), QUARTER(2, 7, 8, 13), QUARTER(3, 4, 9, 14);
  }
  for (int i = 0; i < WORDS; i++)
    out[i] = x[i] + key[i];
}
