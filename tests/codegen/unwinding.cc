// --- through_shrink_wrapped_frames
// `maybe` sets up its frame on some paths only. The catcher's values must come back from wherever it saved them.
#include <stdio.h>

static volatile long source = 1, sink;

[[gnu::noinline]] long check(long x, long bad) {
  if (x == bad) throw x;
  return x * source;
}

[[gnu::noinline]] long maybe(long x, long bad) {
  if (x < 0) return -x;
  if (x % 2) {
    long a = source, b = source, c = source, d = source, e = source;
    return check(x, bad) * a + check(x + 1, bad) * b + c * d * e;
  }
  if (x == 4) return 4;
  return check(x, bad) + x;
}

int main() {
  long a = source + 1, b = source + 2, c = source + 4, d = source + 6, total = 0;
  for (long x = -1; x < 6; x++) {
    for (long bad = x; bad < x + 3; bad++) {
      try {
        total += maybe(x, bad);
      } catch (long thrown) {
        total += thrown * a + b * c + d;
      }
    }
  }
  printf("%ld %ld\n", total, a * b * c * d);
}
// STDOUT: 269 210

// --- from_every_instruction
// The trap flag stops the program after each instruction, and the handler must unwind to `main` from all of them.
#include <signal.h>
#include <stdio.h>
#include <ucontext.h>
#include <unwind.h>

static volatile long source = 1, is_stepping, steps, lost;
int main();

[[gnu::noinline]] long leaf(long x) { return x * source; }

[[gnu::noinline]] long wrapped(long x) {
  if (x == 0) return 0;
  long a = source, b = source, c = source;
  if (x == 1) return leaf(leaf(a) + b + c);
  return leaf(x) * a + b * c;
}

[[gnu::noinline]] long large(long x) {
  volatile long cells[2000];
  cells[x] = x;
  return wrapped(x) + cells[x];
}

[[gnu::noinline]] long variable(long x) {
  alignas(64) volatile long aligned = x;
  volatile long *cells = (long *)__builtin_alloca(8 * x + 8);
  cells[x] = x;
  return large(x) + cells[x] + aligned;
}

static _Unwind_Reason_Code visit(_Unwind_Context *context, void *found) {
  *(bool *)found |= _Unwind_GetRegionStart(context) == (_Unwind_Ptr)&main;
  return _URC_NO_REASON;
}

static void on_trap(int, siginfo_t *, void *context) {
  const long TRAP_FLAG = 0x100;
  greg_t &flags = ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
  flags = is_stepping ? flags | TRAP_FLAG : flags & ~TRAP_FLAG;
  bool found = false;
  _Unwind_Backtrace(visit, &found);
  steps = steps + 1, lost = lost + !found;
}

int main() {
  struct sigaction action = {};
  action.sa_sigaction = on_trap, action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, nullptr);
  is_stepping = 1;
  raise(SIGTRAP);
  long total = variable(0 * source) + variable(source) + variable(2 * source);
  is_stepping = 0;
  printf("total %ld, stepped %d, lost %ld\n", total, steps > 100, lost);
}
// STDOUT: total 15, stepped 1, lost 0

// --- cleanups_and_rethrow
#include <stdio.h>

struct Noisy {
  int number;
  ~Noisy() { printf("~%d ", number); }
};
struct Base {};
struct Derived : Base {};
struct Large { long cells[9]; };

[[gnu::noinline]] void thrower(int kind, Large on_stack) {
  Noisy noisy{int(on_stack.cells[8])};
  if (kind == 0) throw Derived();
  if (kind == 1) throw 2.5;
  if (kind == 2) throw "text";
}

[[gnu::noinline]] void middle(int kind, double scale) {
  Noisy outer{1};
  volatile char *bytes = (char *)__builtin_alloca(kind + 40);
  bytes[kind] = 'k';
  try {
    thrower(kind, {{[8] = 2}});
  } catch (double number) {
    printf("%g%c ", number * scale, bytes[kind]);
    throw;
  } catch (Base &) {
    printf("base ");
  }
}

int main() {
  for (int kind = 0; kind < 4; kind++) {
    try {
      middle(kind, kind + 1);
      puts("returned");
    } catch (double) {
      puts("double");
    } catch (...) {
      puts("other");
    }
  }
}
// STDOUT: ~2 base ~1 returned
// STDOUT: ~2 5k ~1 double
// STDOUT: ~2 ~1 other
// STDOUT: ~2 ~1 returned
