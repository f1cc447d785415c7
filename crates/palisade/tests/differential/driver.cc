// Runs every case on every pair of table entries, and prints a line for each: a hash of all that it wrote.
// Given the number of one case, it prints a line for each call instead: the arguments and the bytes.

#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

typedef uint32_t Case(uint64_t, uint64_t, uint64_t, void *);
extern "C" Case *const cases[];

static const int ENTRIES = 24;
// Two words past the end are compared too, to catch a store that is too wide.
static const int GUARD_WORDS = 2;
alignas(64) static uint64_t buffer[(1 << 11) + GUARD_WORDS];
static sigjmp_buf recovery;

static uint64_t scramble(uint64_t x) {
  x = (x + 1) * 0x9e3779b97f4a7c15;
  return x ^ x >> 29;
}

// Destroys every register that a callee may, and traps on a misaligned stack.
extern "C" uint64_t mix(uint64_t x) {
  if ((uintptr_t)__builtin_frame_address(0) % (2 * sizeof(void *))) __builtin_trap();
#ifdef __arm__
  asm volatile(".irp r, r0, r1, r2, r3, r12\n mvn \\r, #77\n .endr\n"
               ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n vmov d\\n, r0, r0\n .endr" ::: "r0", "r1", "r2", "r3", "r12");
#else
  asm volatile(".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n mov $-77, %%\\r\n .endr\n"
               ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n pcmpeqd %%xmm\\n, %%xmm\\n\n .endr"
               ::: "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11");
#endif
  return scramble(x);
}

extern "C" void throw_sometimes(uint64_t x) {
  if (mix(x) % 16 == 0) throw 0;
}

extern "C" void fill(uint64_t *area, uint64_t bytes, uint64_t seed) {
  for (uint64_t i = 0; i < bytes / 8; i++) area[i] = scramble(seed + i);
}

#ifdef __x86_64__
// Not every libgcc has the conversions to `bfloat`. These round twice, but alike for both compilers.
extern "C" float __truncsfbf2(float x) {
  uint32_t bits = __builtin_bit_cast(uint32_t, x);
  return __builtin_bit_cast(float, x != x ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}
extern "C" float __truncdfbf2(double x) { return __truncsfbf2(x); }
extern "C" float __truncxfbf2(long double x) { return __truncsfbf2(x); }
extern "C" float __trunctfbf2(__float128 x) { return __truncsfbf2(x); }
#endif

static uint64_t run(Case *function, bool shows_calls) {
  uint64_t hash = 0;
  for (int round = 0; round < ENTRIES * ENTRIES; round++) {
    uint64_t a = round / ENTRIES, b = round % ENTRIES, c = scramble(round) % ENTRIES;
    uint32_t words = function(a, b, c, buffer) / 8 + GUARD_WORDS;
    if (shows_calls) printf("a=%d b=%d c=%d:", (int)a, (int)b, (int)c);
    for (uint32_t i = 0; i < words; i++) {
      if (shows_calls) printf(" %016" PRIx64, buffer[i]);
      hash = scramble(hash ^ buffer[i]);
    }
    if (shows_calls) puts("");
    memset(buffer, 0, 8 * words);
  }
  return hash;
}

int main(int argc, char **argv) {
  const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGVTALRM};
  for (int fault : faults) signal(fault, [](int fault) { siglongjmp(recovery, fault); });
  for (int number = 0; cases[number]; number++) {
    if (argc > 1 && number != atoi(argv[1])) continue;
    // A miscompiled loop must not hold up the suite.
    const itimerval limit = {{0, 0}, {10, 0}};
    setitimer(ITIMER_VIRTUAL, &limit, nullptr);
    memset(buffer, 0, sizeof buffer);
#ifdef __x86_64__
    // What one case leaves on the x87 stack must not be blamed on the next.
    asm volatile("fninit");
#endif
    if (int fault = sigsetjmp(recovery, 1)) printf("signal %d\n", fault);
    else printf("%016" PRIx64 "\n", run(cases[number], argc > 1));
  }
}
