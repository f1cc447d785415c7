// A larger frame replaces a smaller one. The loop fits the stack only if musttail stays a jump.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include "case.h"

NOINLINE uint32_t finish(uint32_t value, uint32_t rounds) {
  uint32_t table[50];
  table[rounds] = value;
  escape(table);
  snapshot();
  return table[rounds];
}

uint32_t pong(uint32_t value, uint32_t rounds);

NOINLINE uint32_t ping(uint32_t value, uint32_t rounds) {
  if (!rounds)
    return finish(value, rounds);
  __attribute__((musttail)) return pong(value * 5 + 1, rounds - 1);
}

NOINLINE uint32_t pong(uint32_t value, uint32_t rounds) {
  if (rounds < 3)
    soil();
  __attribute__((musttail)) return ping(value ^ rounds, rounds);
}

void run_case(const uint32_t *in, uint32_t *out) {
  out[0] = ping(in[0], 100000);
}
