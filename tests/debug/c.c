// What gdb sees of C.
// RUN: $ROOT/tests/debug/debug.sh %s -O0

// --- lines
#line 10
static int twice(int number) {
  int result = number * 2;
  return result;
}

int main(void) {
  int total = 0;
  for (int i = 1; i < 3; i++)
    total += twice(i);
  return total - 6;
}
// GDB: break twice
// GDB: run
// GDB: backtrace
// GDB: next
// GDB: finish
// GDB: next
// GDB: next
// GDB: info locals
// CHECK: #0 twice (number=1) at lines.c:11
// CHECK-NEXT: #1 main () at lines.c:18
// CHECK-NEXT: 12
// CHECK: Value returned is $1 = 2
// CHECK: i = 2
// CHECK-NEXT: total = 2

// --- types
typedef float Lanes __attribute__((vector_size(16)));
enum Colour { RED = -1, GREEN = 7 };
struct Record {
  short grid[2][2];
  unsigned low : 3;
  int high : 9;
  union { char letter; unsigned char code; };
  enum Colour colour;
  struct Record *next;
} record = {{{1, 2}, {3, 4}}, 5, -6, {'a'}, RED};
Lanes lanes = {1, 2, 3, 4};
int (*const printer)(const char *, ...) = 0;
_Thread_local long first = 11, second = 12;

int main(void) { return first + second == 0; }
// GDB: break main
// GDB: run
// GDB: print record
// GDB: print lanes
// GDB: whatis printer
// GDB: print second
// CHECK: {grid = {{1, 2}, {3, 4}}, low = 5, high = -6, {letter = 97 'a', code = 97 'a'}, colour = RED, next = }
// CHECK-NEXT: {1, 2, 3, 4}
// CHECK-NEXT: int (* const)(const char *, ...)
// CHECK-NEXT: = 12

// --- scopes
void stop(void) {}

void sized(int count) {
  _Alignas(64) int aligned[] = {7, 8, 9};
  int shadowed = 1, numbers[count];
  numbers[0] = 5, numbers[1] = 6;
  {
    static int calls = 40;
    int shadowed = 2;
    calls += shadowed;
    stop();
  }
  stop();
}

int main(void) { sized(2); }
// GDB: break stop
// GDB: run
// GDB: up
// GDB: print shadowed
// GDB: print calls
// GDB: print numbers
// GDB: print aligned
// GDB: continue
// GDB: up
// GDB: print shadowed
// CHECK: $1 = 2
// CHECK-NEXT: $2 = 42
// CHECK-NEXT: $3 = {5, 6}
// CHECK-NEXT: $4 = {7, 8, 9}
// CHECK: $5 = 1

// --- optimised
// RUN: $ROOT/tests/debug/debug.sh %s -O2
// RUN: $ROOT/tests/debug/debug.sh %s -O2 -ffunction-sections -gdwarf-4
#line 10
volatile long sink = 3;
static const int limit = -5;
__attribute__((noinline)) void stop(void) { sink++; }

static inline long inner(long left, long right) {
  struct { long a, b; } pair = {left, right};
  int constant = limit;
  stop();
  return pair.a * sink + pair.b + constant;
}

static inline long outer(long seed) { return inner(seed, sink * sink) ^ seed; }

int main(void) { return outer(sink) == 0; }
// GDB: break stop
// GDB: run
// GDB: backtrace
// GDB: up
// GDB: print pair
// GDB: print constant
// GDB: print limit
// CHECK: #1 inner (left=3, right=9) at optimised.c:17
// CHECK-NEXT: #2 outer (seed=3) at optimised.c:21
// CHECK-NEXT: #3 main () at optimised.c:23
// CHECK: $1 = {a = 3, b = 9}
// CHECK-NEXT: $2 = -5
// CHECK-NEXT: $3 = -5
