// A key ladder, 2000 frames deep.
// RUN: $ROOT/tests/clear-stack/check exit %s --clear-stack=exit
#include "case.h"

NOINLINE uint32_t ladder(const uint32_t *parent, int depth) {
  uint32_t child[4];
  for (int i = 0; i < 4; i++)
    child[i] = rotate(parent[i], 7) + parent[(i + 1) & 3] + depth;
  uint32_t link = child[0] * child[3];
  uint32_t result = depth ? rotate(ladder(child, depth - 1), 1) ^ link : link;
  return result;
}

void run_case(const uint32_t *key, uint32_t *out) {
  out[0] = ladder(key, 2000);
}
