// SHA-like compression. The inner function saves its caller's secret registers in its own frame.
// RUN: $ROOT/tests/clear-stack/check exit %s --clear-stack=exit
#include "case.h"

NOINLINE void compress(uint32_t *state, const uint32_t *schedule) {
  uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
  uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
  for (int i = 0; i < 64; i++) {
    uint32_t first = h + (rotate(e, 5) ^ rotate(e, 19)) + ((e & f) | (~e & g)) + schedule[i];
    uint32_t second = (rotate(a, 9) ^ rotate(a, 23)) + ((a & b) | (c & (a | b)));
    h = g, g = f, f = e, e = d + first;
    d = c, c = b, b = a, a = first + second;
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d;
  state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

void run_case(const uint32_t *key, uint32_t *out) {
  uint32_t schedule[64];
  for (int i = 0; i < WORDS; i++)
    schedule[i] = key[i] ^ 0x36363636;
  for (int i = WORDS; i < 64; i++)
    schedule[i] = schedule[i - 16] + rotate(schedule[i - 13], 7) + (schedule[i - 2] >> 3);
  uint32_t mask = key[0] * key[1], offset = key[2] * key[3];
  compress(out, schedule);
  out[8] = (out[0] ^ mask) + offset;
}
