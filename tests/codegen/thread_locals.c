// Each thread has its own copies, in code for a program and in code for a library.
// RUN: for pic in -fPIE -fPIC; do for level in -O0 -O2; do clang-22 $pic $level -c -emit-llvm %s -o m.bc && palisade compile --verify-each m.bc -o m.o && clang-22 m.o -pthread && ./a.out || exit; done; done | uniq
#include <pthread.h>
#include <stdio.h>

__thread int visible = 1;
static __thread long cells[100] = {[99] = 2};
static __thread double zeroed __attribute__((tls_model("initial-exec")));
__thread _Alignas(128) char aligned __attribute__((weak));

// Finding an address may be a call, across which all the arguments must live.
__attribute__((noinline)) static long use(long a, long b, long c, long d, long e, long index, double x, double y) {
  visible += a, cells[index] += b, zeroed += x, aligned += c;
  return visible + cells[99] * d + zeroed * y + aligned * e + (long)&aligned % 128;
}

static void *work(void *step) {
  long n = (long)step;
  use(n, n + 1, n + 2, n + 3, n + 4, 98 + n % 2, n, n + 5);
  return (void *)use(n, n + 1, n + 2, n + 3, n + 4, 99, n, n + 5);
}

int main(void) {
  for (long step = 1; step <= 3; step++) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, 0, work, (void *)step);
    pthread_join(thread, &result);
    printf("%ld ", (long)result);
  }
  printf("%d %ld %g\n", visible, cells[99], zeroed);
}
// STDOUT: 69 106 185 1 2 0
