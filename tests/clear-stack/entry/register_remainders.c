// The unused bits of a result, of an argument and of a truth value are stale, and must not be spilled.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include <stdarg.h>

#include "case.h"

// These leave the pattern in all that their types do not cover.
#ifdef __x86_64__
__asm__(".text\n"
        "narrow: push %rax; call soil; pop %rcx; mov $7, %al; ret\n"
        "half: push %rax; call soil; pop %rcx; shl $32, %rax; or $9, %rax; ret\n"
        "real: push %rax; call soil; pop %rcx; mov $3, %eax; cvtsi2sd %eax, %xmm0; ret\n");
unsigned char narrow(void);
uint32_t half(void);
double real(void);
#else
#define narrow() (soil(), 7)
#define half() (soil(), 9)
#define real() (soil(), 3.0)
#endif

NOINLINE uint32_t first(int count, ...) {
  va_list list;
  va_start(list, count);
  snapshot();
  uint32_t value = count ? va_arg(list, uint32_t) : (uint32_t)va_arg(list, double);
  va_end(list);
  return value;
}

#define EACH(step) step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7)
#define LOAD(n) \
  unsigned char byte##n = narrow(); \
  uint32_t word##n = half(); \
  _Bool flag##n = word##n < in[n]; \
  soil();
#define STORE(n) out[n] = flag##n ? byte##n : word##n;

void run_case(const uint32_t *in, uint32_t *out) {
  EACH(LOAD)
  snapshot();
  EACH(STORE)
  out[8] = first(1, half());
  out[9] = first(0, real());
}
