// Inline and module-level assembly, which the system's assembler for ARM encodes.
// RUN: for o in -O0 -O2; do palisade cc --target=armv7-linux-gnueabihf --verify-each $o %s && qemu-arm -L /usr/arm-linux-gnueabihf a.out; done
// STDOUT: 42 7 2.5 305419896 1 0 11 5
// STDOUT: 42 7 2.5 305419896 1 0 11 5
#include <stdio.h>

__asm__(".text\n.globl triple\n.type triple, %function\n"
        "triple: add r0, r0, r0, lsl #1  @ a comment\n b plus_two\n");
int triple(int);
int plus_two(int x) { return x + 2; }

__attribute__((noinline)) static int is_odd(int x) {
  __asm__ goto("tst %0, #1\n bne %l1" : : "r"(x) : "cc" : odd);
  return 0;
odd:
  return 1;
}

int main(int argc, char **argv) {
  int sum, loaded, cell = 7, word, rounds = 0;
  double half;
  __asm__("add %0, %1, %2" : "=r"(sum) : "r"(argc + 1), "I"(40));
  __asm__("ldr %0, %1" : "=r"(loaded) : "m"(cell));
  __asm__("vmul.f64 %P0, %P1, %P2" : "=w"(half) : "w"(5.0), "w"(0.5));
  __asm__("ldr %0, =0x12345678" : "=r"(word));
  // The loop's branch must still reach across text of unknown length.
  for (volatile int i = 0; i < 5; i++)
    __asm__ volatile("add %0, %0, #1\n nop\n dmb ish" : "+r"(rounds));
  printf("%d %d %g %d %d %d %d %d\n", sum, loaded, half, word, is_odd(argc), is_odd(argc + 1), triple(3), rounds);
}
