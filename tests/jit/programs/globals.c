// A function that is compiled late finds every kind of global, and the routines that only the compiler calls.
// RUN: run --lazy --verify-each
// RUN: run --lazy --sandbox
// RUN: run --sandbox
// RUN: execute --jump-tables
#include <stdio.h>
#include <stdlib.h>

#define OPAQUE __attribute__((noinline, weak))

_Thread_local int first = 40, second;
volatile long long large = 1000000000000, three = 3;
volatile double half = 0.5;
extern int absent(void) __attribute__((weak));

OPAQUE int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
int other_name(const void *, const void *) __attribute__((alias("ascending")));
int (*volatile kept)(const void *, const void *) = ascending;

__attribute__((constructor)) static void early(void) { puts("constructor"); }
__attribute__((destructor)) static void late(void) { puts("destructor"); }

OPAQUE int count(void) { return ++first + (second += 2); }

OPAQUE int choose(int which) {
  switch (which) {
  case 0: return count();
  case 1: return puts("one");
  case 2: return 2 * first;
  case 3: return large / three % 1000;
  case 4: return __builtin_floor(half + 8);
  default: return -1;
  }
}

// Data holds the addresses of this one's blocks.
OPAQUE int threaded(int step) {
  static void *const labels[] = {&&add, &&end};
  int sum = 0;
  goto *labels[step];
add:
  sum += choose(2);
  goto *labels[++step];
end:
  return sum;
}

// Only its own code holds these.
OPAQUE int local_label(int which) {
  void *volatile label = which ? &&one : &&two;
  goto *label;
one:
  return 1;
two:
  return 2;
}

int main(void) {
  int numbers[] = {3, 1, 2};
  qsort(numbers, 3, sizeof(int), other_name);
  printf("%d%d%d %d %d\n", numbers[0], numbers[1], numbers[2], kept == ascending, absent == 0);
  for (int which = 0; which < 5; which += 1 + !which) printf("%d ", choose(which));
  printf("%d %d %d\n", threaded(0), local_label(1), local_label(0));
}
// STDOUT: constructor
// STDOUT: 123 1 1
// STDOUT: 43 82 333 8 82 1 2
// STDOUT: destructor
