// Routines that clear nothing handle the key: in vector registers, and on the stack below the caller's frame.
// RUN: $ROOT/tests/clear-stack/check exit %s --clear-stack=exit
#include "case.h"

volatile int length = 48;

NOINLINE uint32_t unused_result(const uint32_t *key, uint32_t *out) {
  *out = key[1];
  return key[0];
}

NOINLINE void ignores(uint32_t unused) { __asm__ volatile(""); }

void run_case(const uint32_t *key, uint32_t *out) {
  memcpy(out, key, length);
  unsigned _BitInt(128) wide;
  memcpy(&wide, key, sizeof wide);
  out[12] = wide % (wide >> 50 | 1);
  ignores(key[2]);
  unused_result(key, out + 13);
}
