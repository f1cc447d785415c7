// Each convention, with the caller and the callee each compiled by Palisade and by LLVM.
// RUN: for flags in -O0 -O2 '-O2 -mavx2'; do for half in CALLER CALLEE; do clang-22 $flags -D$half -emit-llvm -c %s -o $half.bc && palisade compile --verify-each $half.bc -o $half.o && clang-22 $flags -c $half.bc -o $half.llvm.o || exit; done; for pair in 'CALLER.o CALLEE.llvm.o' 'CALLER.llvm.o CALLEE.o'; do clang-22 $pair -o both && ./both || exit; done; done
#include <assert.h>
#include <stdio.h>

typedef double Four __attribute__((vector_size(32)));
typedef struct { long a, b, c; } Large;
#define MS [[gnu::ms_abi]]
#define ALL [[clang::preserve_all]]
#define NONE [[clang::preserve_none]]

MS double mixed(int a, double b, long c, float d, char e, double f);
MS Large large(Large value, int add);
MS double variadic(int count, ...);
MS double late_variadic(int a, int b, int c, int d, int e, ...);
ALL long keeps(double x, long y);
NONE long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, double x);
[[gnu::force_align_arg_pointer]] long realigns(long a, long b, long c, long d, long e, long f, long count);

#ifdef CALLEE
static void overwrite(void) {
  asm volatile(".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; pcmpeqd %%xmm\\n, %%xmm\\n; .endr;"
               ".irp r, rsi,rdi,rbx,r12,r13,r14,r15; mov $-1, %%\\r; .endr" ::
               : "rsi", "rdi", "rbx", "r12", "r13", "r14", "r15", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6",
                 "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
#ifdef __AVX__
  asm volatile("vzeroall");
#endif
}
static void (*volatile destroy)(void) = overwrite;

MS double mixed(int a, double b, long c, float d, char e, double f) {
  destroy();
  return a + 10 * b + 100 * c + 1000 * d + 10000 * e + 100000 * f;
}

MS Large large(Large value, int add) { return (Large){value.c + add, value.b, value.a}; }

MS double variadic(int count, ...) {
  __builtin_ms_va_list list;
  __builtin_ms_va_start(list, count);
  double sum = 0;
  while (count--) sum = 10 * sum + (count % 2 ? __builtin_va_arg(list, int) : __builtin_va_arg(list, double));
  return sum;
}

MS double late_variadic(int a, int b, int c, int d, int e, ...) {
  __builtin_ms_va_list list;
  __builtin_ms_va_start(list, e);
  return e + __builtin_va_arg(list, double);
}

ALL long keeps(double x, long y) {
  destroy();
  return x + y;
}

NONE long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, double x) {
  static NONE __typeof__(many) *volatile again = many;
  destroy();
  if (x > 0) [[clang::musttail]] return again(j, a, b, c, d, e, f, g, h, i, x - 1);
  return ((((((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g) * 10 + h) * 10 + i) * 10 + j;
}

long realigns(long a, long b, long c, long d, long e, long f, long count) {
  _Alignas(16) char text[32];
  char more[count];
  char *volatile place = text;
  snprintf(more, count, "%.1f", 1.5);
  return (long)place % 16 + more[2];
}
#else
// Calls with the stack eight bytes off.
[[gnu::naked]] static long misaligned(void) { asm("push $0; push $9; call realigns; add $16, %rsp; ret"); }

int main(void) {
  static volatile double one = 1;
  // These stay in whatever registers the callees preserve.
  double a = one + 1, b = one + 2, c = one + 3;
  long i = a, j = b, k = c;
  Four four = {a, b, c, one};
  asm volatile("" : "+x"(a), "+x"(b), "+x"(c), "+r"(i), "+r"(j), "+r"(k));
  for (int round = 0; round < 2; round++) {
    assert(mixed(1, 2, 3, 4, 5, 6) == 654321);
    assert(large((Large){1, 2, 3}, 4).a == 7);
    assert(variadic(5, 1.0, 2, 3.0, 4, 5.0) == 12345);
    assert(late_variadic(1, 2, 3, 4, 5, 0.5) == 5.5);
    a += b * c, i += j * k;
  }
  for (int round = 0; round < one + 1; round++) four += four + (double)keeps(b, j);
  assert(many(1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 2) == 9012345678);
  assert(a == 26 && i == 26 && four[0] == 26 && four[3] == 22);
  assert(misaligned() == '5');
}
#endif
