// The largest array is released long before the function returns.
// RUN: $ROOT/tests/clear-stack/check exit %s --clear-stack=exit
#include "case.h"

volatile int lengths[] = {40, 50000, 3};

void run_case(const uint32_t *key, uint32_t *out) {
  for (int pass = 0; pass < 3; pass++) {
    int length = lengths[pass];
    uint32_t stretched[length], word = key[pass];
    for (int i = 0; i < length; i++)
      stretched[i] = word = rotate(word, 3) + key[i & 15];
    escape(stretched);
    out[pass] = stretched[length / 2] ^ word;
  }
}
