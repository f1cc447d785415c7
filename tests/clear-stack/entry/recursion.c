// Two functions with different frames call each other 300 deep.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include "case.h"

uint32_t odd(const uint32_t *in, int depth);

NOINLINE uint32_t even(const uint32_t *in, int depth) {
  uint32_t notes[5];
  notes[depth & 3] = in[depth & 15];
  escape(notes);
  if (!depth) {
    snapshot();
    return 1;
  }
  return odd(in, depth - 1) * 3 + notes[depth & 3];
}

NOINLINE uint32_t odd(const uint32_t *in, int depth) {
  char label[11];
  label[0] = depth & 63;
  escape(label);
  return even(in, depth - 1) ^ label[0];
}

void run_case(const uint32_t *in, uint32_t *out) {
  out[0] = even(in, 300);
}
