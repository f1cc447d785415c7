// --- spill_slots_survive
// `kept` is dead on the first way out of setjmp, but its slots must not be given to `later`.
#include <setjmp.h>
#include <stdio.h>

#define EACH(M) M(0) M(1) M(2) M(3) M(4) M(5) M(6) M(7) M(8) M(9) M(10) M(11)
static jmp_buf point;
static volatile long source = 1, sink;

__attribute__((noinline)) static void pause_here(void) { sink = 0; }
__attribute__((noinline)) static void jump(void) {
  if (source) longjmp(point, 1);
}

int main(void) {
#define KEEP(n) long kept##n = source * (n + 1);
  EACH(KEEP)
  if (setjmp(point)) {
#define ADD(n) +kept##n * kept##n
    printf("%ld\n", 0 EACH(ADD));
    return 0;
  }
#define LOAD(n) long later##n = source + 1000;
  EACH(LOAD)
  pause_here();
#define STORE(n) sink = later##n;
  EACH(STORE)
  jump();
  return 1;
}
// STDOUT: 650

// --- out_of_a_variable_frame
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

static jmp_buf point;
static volatile int size = 100;

__attribute__((noinline)) static void descend(int depth, volatile char *above) {
  char own[size + depth];
  memset(own, above[0] + 1, sizeof own);
  if (depth == 0) longjmp(point, own[5]);
  descend(depth - 1, own);
}

int main(void) {
  volatile char start[size];
  volatile int rounds = 0;
  start[0] = 0;
  if (setjmp(point) != 0) start[0] += 10;
  if (++rounds < 4) descend(rounds, start);
  printf("%d %d\n", rounds, start[0]);
}
// STDOUT: 4 30
