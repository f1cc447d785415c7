// How a function comes to clear its frame.

// --- nothing_by_default
// RUN: $ROOT/tests/clear-stack/check entry %s | grep 'x86_64 -O0'
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=exit | grep 'x86_64 -O0'
// STDOUT: x86_64 -O0: bytes on the stack
#include "case.h"
void run_case(const uint32_t *in, uint32_t *out) {
  char unset[40];
  escape(unset);
  snapshot();
}

// --- annotation
// RUN: $ROOT/tests/clear-stack/check exit %s
#include "case.h"
__attribute__((annotate("clear-stack=exit"), noinline)) void run_case(const uint32_t *key, uint32_t *out) {
  uint32_t copy[WORDS];
  memcpy(copy, key, sizeof copy);
  escape(copy);
  out[0] = copy[3];
}

// --- annotation_opts_out
// RUN: $ROOT/tests/clear-stack/check exit %s --clear-stack=exit | grep 'x86_64.*stack'
// STDOUT: x86_64 -O0: bytes on the stack
// STDOUT: x86_64 -O2: bytes on the stack
#include "case.h"
__attribute__((annotate("clear-stack=none"), noinline)) void run_case(const uint32_t *key, uint32_t *out) {
  uint32_t copy[WORDS];
  memcpy(copy, key, sizeof copy);
  escape(copy);
}

// --- annotation_could_be_inlined
// RUN: palisade cc -O2 -c %s 2>&1 | grep -o 'in @sign.*'
// STATUS: 1
// STDOUT: in @sign: the "clear-stack" annotation needs the `noinline` attribute too
__attribute__((annotate("clear-stack=exit"))) int sign(int key) { return key; }

// --- clangs_register_option
// Clang has it for x86-64 alone.
// RUN: ONLY=x86_64 $ROOT/tests/clear-stack/check exit %s -fzero-call-used-regs=used | grep -c registers
// STATUS: 1
// STDOUT: 0
#include "case.h"
void run_case(const uint32_t *key, uint32_t *out) { out[0] = key[0] * key[1] + key[2] * key[3]; }

// --- the_example
// RUN: for o in -O0 -O2; do for m in none entry; do palisade cc $o --clear-stack=$m $ROOT/examples/equal_states.c && ./a.out; done; done | xargs
// STDOUT: different equal different equal
