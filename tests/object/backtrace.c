// Frames of each kind: with saved registers, a dynamic size, a large size, extra alignment, and an early exit.
// RUN: for level in 0 2; do clang-22 -O$level -S -emit-llvm %s -o module.ll && palisade compile module.ll && clang-22 module.o && gdb -nx -batch -ex 'break leaf' -ex run -ex backtrace ./a.out 2>&1 | sed -n 's/^#.* in \([^ ]*\).*/\1/p' | xargs; done
// STDOUT: leaf early_exit aligned large dynamic saves_registers main
// STDOUT: leaf early_exit aligned large dynamic saves_registers main
#define FRAME __attribute__((noinline, disable_tail_calls))
volatile int sink = 1;
void *volatile escape;

FRAME int leaf(void) { return sink; }

FRAME static int early_exit(int n) {
  if (sink == 0) return n;
  return leaf() + n;
}

FRAME int aligned(int n) {
  _Alignas(128) char buffer[8];
  escape = buffer;
  return early_exit(n) + 1;
}

FRAME int large(int n) {
  char buffer[100000];
  escape = buffer;
  return aligned(n) + 1;
}

FRAME int dynamic(int n) {
  char buffer[n];
  escape = buffer;
  return large(n) + 1;
}

FRAME int saves_registers(int n) {
  int a = sink, b = sink, c = sink, d = sink, e = sink, f = sink, g = sink;
  return ((((((dynamic(n) ^ a) * b) ^ c) * d) ^ e) * f) ^ g;
}

int main(int argc, char **argv) { return saves_registers(argc + 40) == 0; }
