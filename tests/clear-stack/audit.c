// What `palisade audit` says about frames.

// --- compiled
// RUN: for target in x86_64-linux-gnu armv7-linux-gnueabihf; do for level in -O0 -O2; do for mode in both entry exit; do palisade cc --target=$target $level --clear-stack=$mode -c %s -o a.o && palisade audit a.o | grep '^frames' | tr '\n' ' '; echo; done > $target$level; done; done; for file in *-O?; do diff $file x86_64-linux-gnu-O2; done; cut -d' ' -f1-10 x86_64-linux-gnu-O2
// CHECK: frames on entry: 6 cleared frames on exit: 6 cleared
// CHECK-NEXT: frames on entry: 6 cleared frames on exit: 0 cleared
// CHECK-NEXT: not cleared
#include <stdarg.h>
int use(void *);
_Noreturn void fail(int *);
int small(int x) { char buffer[21]; return use(buffer) + x; }
int looped(void) { char buffer[100000]; return use(buffer); }
int leaf(int i) { volatile int table[9]; table[i & 7] = i; return table[i >> 8]; }
int variadic(int n, ...) { va_list list; va_start(list, n); return use(&list); }
int failing(int x) { int why[4]; if (x > 9) fail(why); return use(why); }
int table(int x) {
  char buffer[9];
  switch (x) {
    case 0: return use(buffer);
    case 1: return use(0) + 1;
    case 2: return use(buffer + 1) * 3;
    case 3: return use(buffer + 2) ^ 5;
    case 4: return -use(buffer + 3);
  }
  return 0;
}

// --- verdicts
// RUN: palisade cc -O2 -c %s -o a.o && palisade audit a.o
#define WIPES __attribute__((annotate("clear-stack=both"), noinline))
int use(void *);
int nothing(void) { return 1; }
int plain(void) { char key[32]; return use(key); }
WIPES int wipes(void) { char key[32]; return use(key); }
WIPES int relies(void) { return wipes() + 1; }
WIPES int grows(int n) { char key[n]; return use(key); }
WIPES void stays(void) { for (;;) use(0); }
int by_hand(void) { char key[32] = {0}; int r = use(key); __builtin_memset(key, 0, 32); __asm__("" :: "r"(key) : "memory"); return r; }
// CHECK: no frame no frame nothing
// CHECK-NEXT: not cleared not cleared plain; entry: old bytes can be seen at
// CHECK-NEXT: cleared cleared wipes
// CHECK-NEXT: cleared cleared relies
// CHECK-NEXT: cannot tell cannot tell grows; entry: the frame has no fixed size at
// CHECK-NEXT: cleared never returns stays
// CHECK-NEXT: not cleared not cleared by_hand

// --- every_store_and_wipe_counts
// RUN: palisade cc -O2 --clear-stack=both -c %s -o a.o && $ROOT/tests/clear-stack/omit objdump a.o 'xor +%(e[cs]|edi|r)|xorps +%xmm([2-9]|1[0-5])|movups|movq +\$0x0'
// RUN: palisade cc --target=armv7-linux-gnueabihf -O2 --clear-stack=both -c %s -o a.o && $ROOT/tests/clear-stack/omit arm-linux-gnueabihf-objdump a.o 'vstr|mov\sr[23], #0$|vmov\sd[4-7]'
int use(void *);
int f(int x) { char key[64]; return use(key) + x; }

// --- json
// RUN: palisade cc -O2 --clear-stack=entry -c %s -o a.o && palisade audit --json a.o | python3 -c 'import json, sys; report = json.load(sys.stdin); print(report["frames"]["entry"]["cleared"], *(end["status"] + " " + end.get("reason", "-") for end in report["functions"][0]["frame"].values()))'
// STDOUT: 1 cleared - not-cleared registers
int use(void *);
int f(void) { char key[32]; return use(key); }

// --- written_by_hand
// RUN: clang-22 -c %s -o a.o && palisade audit a.o
#define FUNCTION(name, code) __asm__(".text; .type " #name ",@function;" #name ":" code "; .size " #name ", .-" #name);
FUNCTION(one_path, "mov %rdi, -8(%rsp); xor %edi, %edi; jz 1f; movq $0, -8(%rsp); 1: ret")
FUNCTION(both_paths, "mov %rdi, -8(%rsp); xor %edi, %edi; jz 1f; nop; 1: movq $0, -8(%rsp); ret")
FUNCTION(half_a_word, "mov %rax, -8(%rsp); movl $0, -8(%rsp); ret")
FUNCTION(not_zeros, "mov %rax, -16(%rsp); xorps %xmm0, %xmm0; addps %xmm1, %xmm0; movups %xmm0, -16(%rsp); ret")
FUNCTION(short_loop, "mov %rax, -128(%rsp); mov $120, %eax; 1: movq $0, -128(%rsp,%rax); sub $8, %eax; jne 1b; ret")
FUNCTION(whole_loop, "mov %rax, -128(%rsp); mov $128, %eax; 1: movq $0, -136(%rsp,%rax); sub $8, %eax; jne 1b; ret")
FUNCTION(upper_half, "vaddps %ymm0, %ymm0, %ymm3; xorps %xmm3, %xmm3; ret")
FUNCTION(reads_old, "mov -8(%rsp), %rax; ret")
FUNCTION(indexes, "movb $1, -16(%rsp,%rax); movq $0, -16(%rsp); ret")
FUNCTION(jumps_to_good, "jmp both_paths")
FUNCTION(jumps_to_bad, "jmp one_path")
FUNCTION(hidden_exit, "push %rax; jmp *%rax; pop %rax; ret")
// CHECK: cleared not cleared one_path; exit: stack bytes
// CHECK-NEXT: cleared cleared both_paths
// CHECK-NEXT: not cleared half_a_word; exit: stack bytes
// CHECK-NEXT: not cleared not_zeros; exit: stack bytes
// CHECK-NEXT: not cleared short_loop; exit: stack bytes
// CHECK-NEXT: cleared cleared whole_loop
// CHECK-NEXT: no frame not cleared upper_half; exit: registers
// CHECK-NEXT: reads_old; entry: old bytes
// CHECK-NEXT: not cleared indexes; exit: stack bytes
// CHECK-NEXT: no frame no frame jumps_to_good
// CHECK-NEXT: no frame not cleared jumps_to_bad; exit: a callee's work
// CHECK-NEXT: cannot tell hidden_exit; exit: it depends on where a jump
