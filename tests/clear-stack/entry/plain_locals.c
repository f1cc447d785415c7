// Locals that are assigned late, in part, or never.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include "case.h"

void run_case(const uint32_t *in, uint32_t *out) {
  uint32_t late, never, partly[7];
  char flag;
  escape(&late);
  escape(&never);
  escape(&flag);
  partly[2] = in[0];
  escape(partly);
  snapshot();
  late = in[1];
  escape(&late);
  out[0] = late + partly[2];
}
