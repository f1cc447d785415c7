// Exceptions, tables and debug information, under each option that changes the code.
// RUN: for o in -O0 -g --jump-tables --clear-stack=both --machine-pass=nop -ffunction-sections; do palisade c++ --target=armv7-linux-gnueabihf -std=c++14 -w -O2 $o %s && qemu-arm -L /usr/arm-linux-gnueabihf a.out; done | uniq -c
// CHECK: 6 3 2.5 c 12
#include <cstdio>
#include <exception>

static int cleanups;
struct Guard {
  ~Guard() { cleanups++; }
};

__attribute__((noinline)) void inner(int kind, double kept) throw(int, char) {
  Guard guard;
  volatile char large[70000];
  large[kind] = 1;
  switch (kind) {
  case 0: throw 12;
  case 1: throw 'c';
  case 2: throw kept;
  case 3: std::puts("three"); break;
  case 4: std::putchar('4'); break;
  }
}

int main(int argc, char **) {
  std::set_unexpected([] { throw 'c'; });
  double kept = 2.5 * argc;
  int number = 0;
  char letter = 0;
  for (int kind = 0; kind < 3; kind++) {
    try {
      inner(kind, kept);
    } catch (int thrown) {
      number = thrown;
    } catch (char thrown) {
      letter = thrown;
    }
  }
  std::printf("%d %g %c %d\n", cleanups, kept, letter, number);
}
