// The routines that compiled code calls give what the system's own give, on edge and random operands.

// RUN: clang-22 $SANDBOX_TARGET -static -O1 -w %s -lm -latomic -o native && ${SANDBOX_TARGET:+qemu-arm} ./native > expected && palisade cc --sandbox $SANDBOX_TARGET -O1 -w %s -lm -o a && palisade run a | diff expected -
#define _GNU_SOURCE
#include <complex.h>
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint64_t state = 1, sum;

static uint64_t next(void) { return state ^= state << 13, state ^= state >> 7, state ^= state << 17; }

// Runs of equal bits make ties, carries, infinities and subnormal numbers common.
static void fill(void *value, size_t size) {
    unsigned char *bytes = value, run = next();
    for (size_t i = 0; i < size; i++) {
        static const unsigned char edges[] = {0, 0, 0, 0xff, 0xff, 0x80, 0x7f, 0x3f, 0x40, 1};
        run = next() % 3 ? run : edges[next() % sizeof edges];
        bytes[i] = next() % 8 ? run : next();
    }
}

static void mix(const void *value, size_t size) {
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ ((const unsigned char *)value)[i]) * 0x100000001b3;
}

static int report(const char *what) { return !printf("%s %llx\n", what, (long long)sum); }

#ifdef __x86_64__
typedef __int128 Wide;
typedef unsigned __int128 UnsignedWide;
#define SIZE(x) _Generic(x, long double: 10, default: sizeof(x))
// The x87 format stores its leading bit.
#define MEND(x) if (SIZE(x) == 10) ((char *)&x)[7] = (((char *)&x)[7] & 127) | !!(((short *)&x)[4] & 0x7fff) << 7
#else
typedef int64_t Wide;
typedef uint64_t UnsignedWide;
#define SIZE(x) sizeof(x)
#define MEND(x)
#endif

#define CHECK(Type, Result, condition, expression)                                                                     \
    for (int round = 0; round < 20000 || report(#Type " " #Result " " #expression); round++) {                         \
        volatile Type a, b;                                                                                            \
        fill(&a, sizeof a), fill(&b, sizeof b);                                                                        \
        MEND(a); MEND(b);                                                                                              \
        Result result = (condition) ? (Result)(expression) : 0;                                                        \
        result == result ? mix(&result, SIZE(result)) : mix("NaN", 3);                                                 \
    }

#define DIVISION(Type) CHECK(Type, Type, b && b != -1, a / b) CHECK(Type, Type, b && b != -1, a % b)
#define INTEGERS(Float)                                                                                                \
    CHECK(Wide, Float, 1, a) CHECK(UnsignedWide, Float, 1, a)                                                          \
    CHECK(Float, Wide, a > -limit && a < limit, a) CHECK(Float, UnsignedWide, a > -1 && a < 2 * limit, a)
#define RESIZE(Narrow, Broad) CHECK(Narrow, Broad, 1, a) CHECK(Broad, Narrow, 1, a)

static const double limit = (UnsignedWide)1 << (8 * sizeof(Wide) - 1);

static void complex_numbers(void) {
    static const volatile double parts[] = {0, 1, -2, INFINITY, -INFINITY, NAN};
    for (int i = 0; i < 6 * 6 * 6 * 6; i++) {
        double complex a = __builtin_complex(parts[i % 6], parts[i / 6 % 6]), b = __builtin_complex(parts[i / 36 % 6], parts[i / 216]);
        double results[] = {creal(a * b), cimag(a * b), creal(a / b), cimag(a / b)};
        for (int part = 0; part < 4; part++)
            printf("%.10g ", isnan(results[part]) ? NAN : results[part] + 0.0);
        puts("");
    }
}

static void environment(void) {
    static volatile double third, one = 1;
    static volatile long double long_third;
    fenv_t saved;
    feholdexcept(&saved);
    fesetround(FE_UPWARD);
    long_third = (long double)one / 3;
    int raised = fetestexcept(FE_ALL_EXCEPT), mode = fegetround();
    third = one / 3;
    feclearexcept(FE_INEXACT), feraiseexcept(FE_INVALID);
    int then = fetestexcept(FE_ALL_EXCEPT);
    fesetenv(FE_DFL_ENV);
    printf("%d %d %d %d %a %.25Lf\n", raised, mode, then, fegetround(), third, long_third);
}

static void large_atomics(void) {
    typedef struct { int words[5]; } Large;
    static _Atomic Large shared;
    Large first = {{1, 2, 3, 4, 5}}, guess = {0};
    shared = first;
    int missed = __c11_atomic_compare_exchange_strong(&shared, &guess, (Large){{6}}, 5, 5);
    int hit = __c11_atomic_compare_exchange_strong(&shared, &guess, (Large){{7}}, 5, 5);
    int old = __c11_atomic_exchange(&shared, first, 5).words[0];
    printf("%d %d %d %d\n", missed, hit, old, __c11_atomic_load(&shared, 5).words[4]);
}

int main(void) {
    DIVISION(int32_t) DIVISION(uint32_t) DIVISION(Wide) DIVISION(UnsignedWide)
    INTEGERS(float) INTEGERS(double)
    CHECK(double, double, 1, __builtin_roundeven(a))
    CHECK(double, double, 1, __builtin_powi(a, round % 9 - 4))
#ifdef __x86_64__
    INTEGERS(long double) INTEGERS(__float128)
    RESIZE(_Float16, float) RESIZE(_Float16, double) RESIZE(_Float16, long double) RESIZE(_Float16, __float128)
    RESIZE(float, __float128) RESIZE(double, __float128) RESIZE(long double, __float128)
    CHECK(__float128, __float128, 1, a + b) CHECK(__float128, __float128, 1, a - a * 0.999Q)
    CHECK(__float128, __float128, 1, a * b) CHECK(__float128, __float128, 1, a / b)
    CHECK(__float128, int, 1, (a < b) + 2 * (a <= b) + 4 * (a > b) + 8 * (a >= b) + 16 * (a == b) + 32 * (a == a))
    printf("%d %d\n", !__builtin_cpu_supports("avx2"), !__builtin_cpu_supports("sse4.2"));
#endif
    complex_numbers(), environment(), large_atomics();
}
