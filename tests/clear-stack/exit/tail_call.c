// The last act is a call to code that clears nothing, which the optimiser turns into a jump.
// RUN: $ROOT/tests/clear-stack/check exit %s --clear-stack=exit
#include "case.h"

void run_case(const uint32_t *key, uint32_t *out) {
  volatile uint32_t round_keys[WORDS];
  for (int i = 0; i < WORDS; i++)
    round_keys[i] = key[i] * key[15 - i];
  for (int i = 0; i < WORDS; i++)
    out[i] = round_keys[i] ^ rotate(round_keys[(i + 5) & 15], 9);
  escape(out);
}
