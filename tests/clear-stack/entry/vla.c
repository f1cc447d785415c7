// Arrays of odd run-time sizes, released and made again over soiled stack.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include "case.h"

volatile unsigned lengths[] = {1, 37, 9001, 5};

void run_case(const uint32_t *in, uint32_t *out) {
  for (int i = 0; i < 4; i++) {
    soil();
    unsigned length = lengths[i];
    unsigned char line[length];
    line[length - 1] = in[i];
    escape(line);
    snapshot();
    out[i] = line[length - 1];
  }
}
