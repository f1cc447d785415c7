// The floating-point environment, which is one word: the raised exceptions and the rounding mode, with the bits that
// <fenv.h> gives them. Each target reads and writes it in assembly.

#include <features.h>
#include <fenv.h>

#define ROUNDING (FE_DOWNWARD | FE_UPWARD | FE_TOWARDZERO)

#ifdef __arm__
#define WORD __cw
#else
#define WORD __mxcsr
#endif

hidden unsigned __read_environment(void);
hidden void __write_environment(unsigned);

static int change(unsigned cleared, unsigned set) {
    __write_environment((__read_environment() & ~cleared) | set);
    return 0;
}

int feclearexcept(int exceptions) { return change(exceptions & FE_ALL_EXCEPT, 0); }
int feraiseexcept(int exceptions) { return change(0, exceptions & FE_ALL_EXCEPT); }
int fetestexcept(int exceptions) { return __read_environment() & exceptions & FE_ALL_EXCEPT; }
int fegetround(void) { return __read_environment() & ROUNDING; }
hidden int __fesetround(int mode) { return change(ROUNDING, mode); }

int fegetenv(fenv_t *environment) {
    *environment = (fenv_t){.WORD = __read_environment()};
    return 0;
}

int fesetenv(const fenv_t *environment) {
    return change(ROUNDING | FE_ALL_EXCEPT, environment == FE_DFL_ENV ? 0 : environment->WORD);
}
