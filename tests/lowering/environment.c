// Rounding modes, exceptions that strict code must and must not raise, and named registers.
#include <assert.h>
#include <fenv.h>
#include <math.h>
#pragma STDC FENV_ACCESS ON

register unsigned long stack_pointer asm("rsp");

#define RAISES(flags, expression) \
  (feclearexcept(FE_ALL_EXCEPT), assert(expression), assert(fetestexcept(FE_ALL_EXCEPT) == (flags)))

int main(void) {
  static volatile double half = 0.5, large = 0x1.8p63, three = 3, none = NAN;
  static volatile long double long_half = 0.5, long_none = NAN;
  const int modes[] = {FE_TOWARDZERO, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
  for (int mode = 0; mode < 4; mode++) {
    __builtin_set_flt_rounds(mode);
    assert(fegetround() == modes[mode] && __builtin_flt_rounds() == mode);
    assert(half + 0x1p52 - 0x1p52 == (mode == 2) && -half - 0x1p52 + 0x1p52 == -(mode == 3));
  }
  __builtin_set_flt_rounds(1);

  RAISES(0, (unsigned long)large == 3ul << 62);
  RAISES(0, (unsigned long)three == 3);
  RAISES(FE_INEXACT, (unsigned long)half == 0);
  RAISES(0, __builtin_fmin(none, three) == 3);
  RAISES(0, long_half < 1);
  RAISES(0, long_none != 1);
  RAISES(FE_INVALID, !(long_none < 1));

  __builtin_unwind_init();
  volatile char local;
  assert((unsigned long)&local - stack_pointer < 4096);
}
