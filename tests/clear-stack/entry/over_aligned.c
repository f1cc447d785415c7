// Realigning the stack pointer opens a gap that belongs to no variable.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include "case.h"

NOINLINE uint32_t page_aligned(uint32_t value) {
  _Alignas(4096) uint32_t word = value;
  escape(&word);
  snapshot();
  return word;
}

void run_case(const uint32_t *in, uint32_t *out) {
  _Alignas(64) uint32_t line[3] = {in[0], in[1], in[2]};
  _Alignas(256) char tag = 7;
  escape(line);
  escape(&tag);
  out[0] = page_aligned(in[3]);
  out[1] = line[2] + tag;
}
