// Snapshots before the throw, in a destructor during unwinding, and in the handler.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include "case.h"

struct Guard {
  uint32_t *out;
  char state = 1;
  NOINLINE ~Guard() {
    char message[25];
    escape(message);
    snapshot();
    *out += state;
  }
};

NOINLINE void thrower(uint32_t code) {
  uint32_t details[13];
  escape(details);
  snapshot();
  throw code;
}

NOINLINE void passes_through(uint32_t code, uint32_t *out) {
  Guard guard{out};
  thrower(code);
}

void run_case(const uint32_t *in, uint32_t *out) {
  try {
    passes_through(in[0], out);
  } catch (uint32_t code) {
    snapshot();
    out[1] = code + in[1];
  }
}
