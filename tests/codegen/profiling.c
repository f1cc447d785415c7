// Calls that the back end adds for a profiler. The hooks here count, and leave the argument registers alone.
// RUN: for flags in -pg '-pg -mfentry' -finstrument-functions-after-inlining; do palisade cc -O2 $flags -c %s -o out.o && clang-22 out.o -o program && ./program || exit; done
// STDOUT: 7: 1 0 0 0
// STDOUT: 7: 0 1 0 0
// STDOUT: 7: 0 0 1 1
#include <stdio.h>
#define QUIET [[gnu::no_instrument_function]]

volatile int counts[4];
asm(".globl mcount, __fentry__; mcount: incl counts(%rip); ret; __fentry__: incl counts+4(%rip); ret");

[[gnu::noinline]] int add(int a, int b) { return a + b; }

QUIET void __cyg_profile_func_enter(void *function, void *caller) { counts[2] += function == add && caller; }
QUIET void __cyg_profile_func_exit(void *function, void *caller) { counts[3] += function == add && caller; }

QUIET int main(int count, char **arguments) {
  int sum = add(count, 6);
  asm volatile("" : "+r"(sum)::"memory");
  printf("%d: %d %d %d %d\n", sum, counts[0], counts[1], counts[2], counts[3]);
}
