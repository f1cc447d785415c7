// Spill slots: not yet written at the first snapshot, and holding narrow values at the second.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include "case.h"

#define EACH(step) step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7) step(8) step(9)
#define LOAD(n) \
  uint32_t word##n = in[n] * in[n + 1]; \
  _Bool flag##n = in[n] < in[n + 2]; \
  double real##n = (int32_t)in[n];
#define STORE(n) out[n] = flag##n ? word##n : (uint32_t)(int32_t)(real##n / 2);

void run_case(const uint32_t *in, uint32_t *out) {
  snapshot();
  EACH(LOAD)
  snapshot();
  EACH(STORE)
}
