// A leaf keeps its locals below the stack pointer, and copies their stale bytes to its caller.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include "case.h"

struct name {
  char text[40];
};

NOINLINE void make_name(struct name *result, uint32_t seed) {
  struct name name;
  name.text[seed & 31] = 'n';
  *result = name;
}

void run_case(const uint32_t *in, uint32_t *out) {
  struct name name;
  soil();
  make_name(&name, in[0]);
  escape(&name);
  snapshot();
  out[0] = name.text[in[0] & 31];
}
