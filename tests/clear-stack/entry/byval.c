// Padded structs passed and returned by value; the callee must not clear what it was given.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include "case.h"

struct small {
  char tag;
  uint32_t value;
};

struct large {
  char tag;
  uint64_t value;
  char name[21];
};

NOINLINE struct large merge(struct small small, struct large large) {
  escape(&small);
  escape(&large);
  snapshot();
  large.value += small.value + small.tag;
  return large;
}

void run_case(const uint32_t *in, uint32_t *out) {
  struct small small;
  struct large large;
  small.tag = 1;
  small.value = in[0];
  large.tag = 2;
  large.value = in[1];
  large.name[0] = 3;
  struct large merged = merge(small, large);
  escape(&merged);
  snapshot();
  out[0] = merged.tag + merged.value + merged.name[0];
}
