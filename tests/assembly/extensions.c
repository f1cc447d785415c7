// Every `llvm.x86.*` intrinsic that LLVM knows must compile, and agree with llc. See `extensions.py`.
// This file is the program that the emulated processor runs: it has no operating system, and writes to a port.
// RUN: python3 $ROOT/tests/assembly/extensions.py %s
// CHECK: compared by their instructions
// CHECK: ran alike
typedef unsigned long long u64;
typedef void Function(void *in, void *out);
typedef struct { const char *name; Function *ours, *theirs; } Case;
extern const Case cases[];

static void put(int port, const char *text) {
  while (*text) asm volatile("outb %b0, %w1" ::"a"(*text++), "d"(port));
}

static u64 next(void) {
  static u64 state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return state ^ state >> 29;
}

enum { WORDS = 96, CONSOLE = 0xe9, POWER = 0x8900 };
static _Alignas(64) union { u64 q[WORDS]; float f[2 * WORDS]; double g[WORDS]; } in, ours, theirs;

// Which of two NaNs an operation returns is not promised, so no float here is one.
static void fill(int round) {
  for (int i = 0; i < WORDS; i++) {
    in.q[i] = next() & ~(round & 4 ? 0x0100000001000000 : 0x0080000000800000 | 1ull << 56);
    if (round % 4 == 1) in.f[2 * i] = (short)next() / 63.f, in.f[2 * i + 1] = (short)next() / 63.f;
    if (round % 4 == 2) in.g[i] = (short)next() / 63.;
    if (round % 4 == 3 && i >= 8) in.q[i] &= round & 4 ? 0x0007000700070007 : 15;
    ours.q[i] = theirs.q[i] = next();
  }
}

void start(void) {
  for (const Case *one = cases; one->name; one++) {
    u64 difference = 0;
    for (int round = 0; round < 8; round++) {
      fill(round);
      one->ours(&in, &ours), one->theirs(&in, &theirs);
      for (int i = 0; i < WORDS; i++) difference |= ours.q[i] ^ theirs.q[i];
    }
    put(CONSOLE, difference ? "differs: " : "same: "), put(CONSOLE, one->name), put(CONSOLE, "\n");
  }
  put(POWER, "Shutdown");
}
