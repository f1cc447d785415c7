// Key words travel in outgoing stack slots, a by-value struct and a register save area.
// RUN: $ROOT/tests/clear-stack/check exit %s --clear-stack=exit
#include <stdarg.h>

#include "case.h"

struct subkey {
  uint32_t words[6];
};

NOINLINE uint32_t absorb(int count, ...) {
  va_list list;
  va_start(list, count);
  uint32_t state = 0;
  while (count--)
    state = rotate(state, 5) + va_arg(list, uint32_t);
  va_end(list);
  return state;
}

NOINLINE uint32_t whiten(struct subkey subkey, uint32_t block) {
  for (int i = 0; i < 6; i++)
    block = rotate(block, 3) ^ subkey.words[i];
  return block;
}

void run_case(const uint32_t *key, uint32_t *out) {
  struct subkey subkey = {{key[10], key[11], key[12], key[13], key[14], key[15]}};
  out[0] = whiten(subkey, 1);
  out[1] = absorb(10, key[0], key[1], key[2], key[3], key[4], key[5], key[6], key[7], key[8], key[9]);
}
