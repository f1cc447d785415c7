// More vector state than there are vector registers.
// RUN: $ROOT/tests/clear-stack/check exit %s --clear-stack=exit
#include "case.h"

typedef uint32_t lanes __attribute__((vector_size(32)));

#define EACH(step) step(0, 1) step(1, 2) step(2, 3) step(3, 4) step(4, 5) step(5, 6) step(6, 7) step(7, 8) step(8, 0)
#define LOAD(n, next) lanes row##n = seed * (2 * n + 1) + key[8 + next % 8];
#define MIX(n, next) row##n += row##next, row##next ^= row##n << 7 | row##n >> 25;
#define FOLD(n, next) seed ^= row##n;

void run_case(const uint32_t *key, uint32_t *out) {
  lanes seed = {key[0], key[1], key[2], key[3], key[4], key[5], key[6], key[7]};
  EACH(LOAD)
  for (int round = 0; round < 20; round++) {
    EACH(MIX)
  }
  EACH(FOLD)
  for (int i = 0; i < 8; i++)
    out[i] = seed[i];
}
