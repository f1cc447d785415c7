// First calls race with each other, with code in the same pages, with signals and with `fork`, on the least stack.
// RUN: run --lazy
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define OPAQUE __attribute__((noinline, weak))
#define FOUR(apply, n) apply(n##0) apply(n##1) apply(n##2) apply(n##3)
#define SIXTEEN(apply, n) FOUR(apply, n##0) FOUR(apply, n##1) FOUR(apply, n##2) FOUR(apply, n##3)
#define ALL(apply) SIXTEEN(apply, 1) SIXTEEN(apply, 2) SIXTEEN(apply, 3) SIXTEEN(apply, 4)
#define DEFINE(n) OPAQUE long step##n(long sum) { return sum + n; }
#define CALL(n) sum = step##n(sum);

ALL(DEFINE)

static pthread_barrier_t start;
static volatile int was_handled;

OPAQUE int one(void) { return 1; }
OPAQUE int nine(void) { return 9; }
static void handle(int signal) { was_handled = one(); }

static void *work(void *unused) {
  long sum = 0;
  pthread_barrier_wait(&start);
  for (int round = 0; round < 1000; round++) { ALL(CALL) }
  return (void *)sum;
}

int main(void) {
  pthread_t threads[4];
  pthread_attr_t small;
  pthread_attr_init(&small), pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
  pthread_barrier_init(&start, 0, 5), signal(SIGUSR1, handle);
  for (int i = 0; i < 4; i++) pthread_create(&threads[i], &small, work, 0);
  pthread_barrier_wait(&start);
  raise(SIGUSR1);
  if (!fork()) _exit(nine());
  int status;
  wait(&status);
  for (int i = 0; i < 4; i++) {
    void *sum;
    pthread_join(threads[i], &sum);
    printf("%ld ", (long)sum);
  }
  printf("%d %d\n", was_handled, WEXITSTATUS(status));
}
// STDOUT: 17056000 17056000 17056000 17056000 1 9
