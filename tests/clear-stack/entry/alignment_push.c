// Frames that exist only to align the stack, for which LLVM pushes a dead %rax.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include "case.h"

volatile uint32_t calls;

NOINLINE void no_locals(void) {
  snapshot();
  calls++;
}

NOINLINE uint32_t two_saved(uint32_t a, uint32_t b) {
  soil();
  no_locals();
  return (a ^ calls) * b;
}

void run_case(const uint32_t *in, uint32_t *out) {
  out[0] = two_saved(in[0], in[1]);
}
