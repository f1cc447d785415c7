// A realigned frame of many pages.
// RUN: $ROOT/tests/clear-stack/check exit %s --clear-stack=exit
#include "case.h"

enum { ENTRIES = 20001 };

void run_case(const uint32_t *key, uint32_t *out) {
  _Alignas(128) uint32_t table[ENTRIES];
  uint32_t word = 0;
  for (int i = 0; i < ENTRIES; i++)
    table[i] = word = rotate(word, 11) + key[i & 15];
  escape(table);
  for (int i = 0; i < WORDS; i++)
    out[i] = table[i * 1300] ^ word;
}
