// Leaves keep locals below the stack pointer: all of them, or the last 128 bytes of a larger frame.
// RUN: $ROOT/tests/clear-stack/check exit %s --clear-stack=exit
#include "case.h"

NOINLINE uint32_t small_leaf(const uint32_t *key) {
  volatile uint32_t copy[12];
  for (int i = 0; i < 12; i++)
    copy[i] = key[i];
  return copy[3] + rotate(copy[11], 4);
}

NOINLINE uint32_t larger_leaf(const uint32_t *key) {
  volatile uint32_t copy[60];
  for (int i = 0; i < 60; i++)
    copy[i] = key[i & 15] + i;
  return copy[0] ^ copy[59];
}

void run_case(const uint32_t *key, uint32_t *out) {
  out[0] = larger_leaf(key);
  out[1] = small_leaf(key);
}
