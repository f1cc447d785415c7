// A program must behave the same whether the system links it or `palisade run` loads it.
// RUN: execute
// RUN: run --verify-each
// RUN: run --lazy

// --- order_of_constructors_and_exit_handlers
#include <stdio.h>
#include <stdlib.h>
__attribute__((constructor)) static void plain(void) { puts("plain constructor"); }
__attribute__((constructor(1000))) static void late(void) { puts("constructor 1000"); }
__attribute__((constructor(200))) static void early(void) { puts("constructor 200"); }
__attribute__((destructor(200))) static void last(void) { puts("destructor 200"); }
__attribute__((destructor)) static void first(void) { puts("plain destructor"); }
static void handler(void) { puts("exit handler"); }
int main(void) { return atexit(handler); }
// STDOUT: constructor 200
// STDOUT: constructor 1000
// STDOUT: plain constructor
// STDOUT: exit handler
// STDOUT: plain destructor
// STDOUT: destructor 200

// --- status_and_streams
// STATUS: 7
#include <math.h>
#include <stdio.h>
volatile double eight = 8;
int main(void) {
  fprintf(stdout, "%g", cbrt(eight));
  fputs("to standard error\n", stderr);
  return 7;
}
// STDOUT: 2
// STDERR: to standard error

// --- thread_locals
#include <pthread.h>
#include <stdio.h>
_Thread_local int counter = 40;
static _Thread_local _Alignas(64) volatile char zeros[100];
__attribute__((tls_model("initial-exec"))) _Thread_local long fast = 5;
static void *work(void *step) {
  counter += (long)step, zeros[99] += 1, fast *= 2;
  printf("%d %d %ld %d\n", counter, zeros[99], fast, (int)((long)zeros % 64));
  return 0;
}
int main(void) {
  pthread_t thread;
  work((void *)1);
  pthread_create(&thread, 0, work, (void *)2);
  pthread_join(thread, 0);
  work((void *)3);
}
// STDOUT: 41 1 10 0
// STDOUT: 42 1 10 0
// STDOUT: 44 2 20 0

// --- ifunc_alias_weak_and_common
// FLAGS: -fcommon
#include <stdio.h>
static int three(void) { return 3; }
static void *choose(void) { return three; }
int chosen(void) __attribute__((ifunc("choose")));
int other_name(void) __attribute__((alias("three")));
int (*volatile pointer)(void) = chosen;
extern int nowhere(void) __attribute__((weak));
volatile long tentative;
int main(void) { printf("%d %d %d %d %ld\n", chosen(), pointer(), other_name(), nowhere == 0, ++tentative); }
// STDOUT: 3 3 3 1 1

// --- section_bounds
#include <stdio.h>
__attribute__((section("numbers"), used)) static int first = 3;
__attribute__((section("numbers"), used)) static int second = 4;
extern int __start_numbers[], __stop_numbers[];
int main(void) {
  int sum = 0;
  for (int *number = __start_numbers; number < __stop_numbers; number++) sum += *number;
  printf("%d\n", sum);
}
// STDOUT: 7

// --- label_differences
#include <stdio.h>
volatile int start;
int main(void) {
  static const int steps[] = {&&one - &&one, &&two - &&one, &&end - &&one};
  int step = start;
  goto *(&&one + steps[step]);
one:
  puts("one");
  goto *(&&one + steps[++step]);
two:
  puts("two");
  goto *(&&one + steps[++step]);
end:
  return 0;
}
// STDOUT: one
// STDOUT: two

// --- main_thread_exits_first
#include <pthread.h>
#include <stdio.h>
static void *outlive(void *main_thread) {
  pthread_join((pthread_t)main_thread, 0);
  puts("after main");
  return 0;
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, outlive, (void *)pthread_self());
  pthread_exit(0);
}
// STDOUT: after main

// --- unwinder_sees_every_frame
// A lazy function's address is not that of its code.
// RUN: execute
// RUN: run --verify-each
#include <stdio.h>
#include <unwind.h>
static int count;
static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *function) {
  count += _Unwind_GetRegionStart(context) == (_Unwind_Ptr)function;
  return _URC_NO_REASON;
}
__attribute__((noinline, optnone)) static void descend(int depth) {
  if (depth) descend(depth - 1);
  else _Unwind_Backtrace(visit, descend);
}
int main(void) {
  descend(4);
  printf("%d\n", count);
}
// STDOUT: 5
