// setjmp fills only part of its buffer, and its second return must not clear the frame again.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include <setjmp.h>

#include "case.h"

NOINLINE void give_up(jmp_buf *target) {
  char reason[40];
  escape(reason);
  snapshot();
  longjmp(*target, 1);
}

NOINLINE uint32_t recover(uint32_t value) {
  uint32_t log[9];
  log[4] = value;
  escape(log);
  snapshot();
  return log[4] + 1;
}

void run_case(const uint32_t *in, uint32_t *out) {
  jmp_buf target;
  volatile uint32_t progress = in[0];
  if (!setjmp(target)) {
    progress += in[1];
    give_up(&target);
  }
  out[0] = recover(progress);
}
