// `-fcf-protection`: the program still runs, each target of an indirect branch is marked, and the object says so.
// RUN: clang++-22 -O1 -fcf-protection -emit-llvm -c %s -o in.bc && palisade compile --verify-each in.bc -o out.o && clang++-22 out.o -o program && ./program && readelf -n out.o && objdump -dr --no-show-raw-insn out.o
// CHECK: x86 feature: IBT, SHSTK
#include <csetjmp>

extern "C" {
[[gnu::noinline]] void raises(int value) {
  if (volatile int copy = value) throw copy;
}

// CHECK: <unmarked>:
// CHECK-NOT: endbr64
// CHECK: ret
__attribute__((nocf_check, noinline)) int unmarked(int x) { return x + 1; }

// CHECK: <untracked>:
// CHECK-NEXT: endbr64
// CHECK: notrack call
[[gnu::noinline]] int untracked(int (*callee)(int) __attribute__((nocf_check))) { return callee(1) + 1; }

// CHECK: <catches>:
// CHECK-NEXT: endbr64
// CHECK: endbr64
// CHECK: __cxa_begin_catch
[[gnu::noinline]] int catches() {
  try { raises(4); } catch (int value) { return value; }
  return 0;
}

// CHECK: <twice>:
// CHECK: _setjmp
// CHECK-NEXT: endbr64
[[gnu::noinline]] int twice() {
  std::jmp_buf buffer;
  if (setjmp(buffer)) return 5;
  std::longjmp(buffer, 1);
}

// CHECK: <jumps>:
// CHECK-NEXT: endbr64
// CHECK: jmp *
// CHECK: endbr64
// CHECK: endbr64
// CHECK: <table>:
[[gnu::noinline]] int jumps(int index) {
  static void *labels[] = {&&first, &&second};
  goto *labels[index];
first:
  return 6;
second:
  return twice();
}

// CHECK: notrack jmp
[[gnu::noinline]] int table(int index) {
  switch (index) {
  case 0: return catches();
  case 1: return twice();
  case 2: return jumps(index - 1);
  case 3: return unmarked(index);
  case 4: return jumps(index - 4) + 1;
  case 5: return catches() * 3;
  }
  return 0;
}

// CHECK: <leaves>:
// CHECK: incssp
static void *buffer[5];
[[gnu::noinline]] void leaves() { __builtin_longjmp(buffer, 1); }
}

// CHECK: <main>:
// CHECK: rdssp
// CHECK: endbr64
int main(int count, char **) {
  if (!__builtin_setjmp(buffer)) leaves();
  return table(count - 1) + table(count + 1) + table(count + 3) + untracked(unmarked) != 4 + 5 + 7 + 3;
}
