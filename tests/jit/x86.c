// RUN: run --lazy
// RUN: run --lazy --sandbox

// --- wide_vectors
#include <stdio.h>
typedef int Lanes __attribute__((vector_size(32)));
#define WIDE __attribute__((noinline, weak, target("avx")))
WIDE int top(Lanes a, Lanes b, Lanes c, Lanes d, Lanes e, Lanes f, Lanes g, Lanes h) {
  return (a + b + c + d + e + f + g + h)[7];
}
WIDE int call(void) {
  Lanes one = {0, 0, 0, 0, 0, 0, 0, 1};
  return top(one, 2 * one, 4 * one, 8 * one, 16 * one, 32 * one, 64 * one, 128 * one);
}
int main(void) {
  unsigned a = 1, b, c, d;
  __asm__("cpuid" : "+a"(a), "=b"(b), "=c"(c), "=d"(d));
  printf("%d\n", c >> 28 & 1 ? call() : 255);
}
// STDOUT: 255

// --- preserved_scratch_registers
#include <stdio.h>
volatile long numbers[8] = {1, 2, 3, 4, 5, 6, 7, 8};
__attribute__((noinline, weak, preserve_most)) void cold(void) { numbers[0] = 0; }
int main(void) {
  long a = numbers[0], b = numbers[1], c = numbers[2], d = numbers[3], e = numbers[4], f = numbers[5], g = numbers[6];
  cold();
  printf("%ld%ld%ld%ld%ld%ld%ld\n", a, b, c, d, e, f, g);
}
// STDOUT: 1234567

// --- text_for_the_assembler
#include <stdio.h>
__attribute__((used)) static int hidden = 30;
__attribute__((noinline, weak)) int add(int value) {
  __asm__("jmp 1f; ud2; 1: addl hidden(%%rip), %0" : "+r"(value) : : "memory");
  return value;
}
int main(void) { printf("%d\n", add(12)); }
// STDOUT: 42

// --- text_that_needs_the_modules_own
#include <stdio.h>
__asm__(".macro twice register; add \\register, \\register; .endm\n.data\n.globl answer\nanswer: .long 21\n.text");
extern int answer;
__attribute__((noinline, weak)) int twice(int value) {
  __asm__("twice %0" : "+r"(value));
  return value;
}
int main(void) { printf("%d\n", twice(answer)); }
// STDOUT: 42

// --- a_guest_that_asks_for_nonsense_is_stopped
// RUN: run --lazy --sandbox
// STATUS: 125
__attribute__((visibility("hidden"))) extern long (*__palisade_import_palisade_first_call)(long);
int main(void) { return __palisade_import_palisade_first_call(8); }
// STDERR: palisade: error: the program asked for a function that it does not have

// --- a_first_call_at_the_memory_limit
// RUN: run --lazy --memory-limit 4
// RUN: run --lazy --memory-limit 4 --sandbox
// STATUS: 3
#include <sys/mman.h>
__attribute__((noinline, weak)) int give_up(int pages) { return pages > 512 && pages < 1024 ? 3 : 4; }
int main(void) {
  int pages = 0;
  while (mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) pages++;
  return give_up(pages);
}

// --- added_code_is_read_only
// RUN: run --lazy
#include <stdio.h>
__attribute__((noinline, weak)) void *caller(void) { return __builtin_return_address(0); }
int main(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  void *start, *end;
  char access[5];
  while (fscanf(maps, "%p-%p %4s%*[^\n]", &start, &end, access) == 3)
    if ((start <= caller() && caller() < end) || (access[1] == 'w' && access[2] == 'x')) puts(access);
}
// STDOUT: r-xp
