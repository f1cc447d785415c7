// Results in general, vector and x87 registers must survive the callee's clearing, but not the caller's.
// RUN: $ROOT/tests/clear-stack/check exit %s --clear-stack=exit
#include "case.h"

struct pair {
  uint64_t low, high;
};

struct point {
  double x, y;
};

NOINLINE struct pair widen(const uint32_t *key) {
  return (struct pair){(uint64_t)key[0] * key[1], (uint64_t)key[2] * key[3]};
}

NOINLINE struct point locate(const uint32_t *key) {
  return (struct point){key[4] / 2.0, key[5] / 4.0};
}

NOINLINE long double blend(const uint32_t *key) {
  return ((long double)key[6] + key[7]) / 2;
}

void run_case(const uint32_t *key, uint32_t *out) {
  struct pair pair = widen(key);
  struct point point = locate(key);
  out[0] = (pair.low ^ pair.high) >> 20;
  out[1] = (uint32_t)(point.x + point.y);
  out[2] = (uint32_t)blend(key);
}
