// A model checker decides that two runs are in the same state by comparing their memory, stacks included.
// Here two runs reach one state by different calls, and what those left behind makes their stacks differ:
//
//   palisade cc -O2 equal_states.c && ./a.out                        # prints "different"
//   palisade cc -O2 --clear-stack=entry equal_states.c && ./a.out    # prints "equal"
#include <stdio.h>
#include <string.h>

#define STEP __attribute__((noinline))

static char *base, snapshot[4096];
static size_t length;
static volatile int account;

static STEP void use(void *object) { __asm__ volatile("" : : "r"(object) : "memory"); }

static STEP void deposit(int amount) {
  char receipt[256];
  memset(receipt, amount, sizeof receipt);
  use(receipt);
  account += amount;
}

// Copies the frames of its callers.
static STEP void take_snapshot(void) {
  char *top = __builtin_frame_address(0);
  length = base - top;
  memcpy(snapshot, top, length);
}

static STEP void wait_for_message(void) {
  char message[128];
  use(message);
  take_snapshot();
  use(message);
}

// Its own variables are not in its frame, so that only what the steps leave behind can differ.
static volatile int deposits, left;

static STEP void run(void) {
  base = __builtin_frame_address(0);
  account = 0;
  for (left = deposits; left > 0; left--)
    deposit(100 / deposits);
  wait_for_message();
  use(base);
}

int main(void) {
  static char first[sizeof snapshot];
  for (deposits = 1; deposits <= 2; deposits++) {
    memcpy(first, snapshot, sizeof snapshot);
    run();
  }
  puts(memcmp(first, snapshot, length) ? "different" : "equal");
}
