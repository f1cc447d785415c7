// Each kind of x86-64 code that the sandbox changes still does its job.

// RUN: for level in -O0 -O2; do palisade cc --sandbox --verify-each $level -fstack-protector-all %s -o a && palisade run a || exit; done
// RUN: palisade cc --sandbox -O2 -fPIC -fno-omit-frame-pointer %s -o a && palisade run a

// --- stack
#include <assert.h>
#include <string.h>

typedef long Step(long);
static long twice(long x) { return 2 * x; }
static Step *volatile step = twice;

[[gnu::noinline]] static long variable(long size) {
    long total = 0;
    for (int round = 0; round < 3; round++) {
        _Alignas(64) volatile char bytes[size];
        bytes[0] = bytes[size - 1] = 1;
        total += step(bytes[0] + bytes[size - 1]);
    }
    return total;
}

[[gnu::noinline]] static long huge(long at) {
    volatile char bytes[3500000];
    bytes[at] = 21;
    [[clang::musttail]] return step(bytes[at]);
}

int main(void) { assert(variable(1) == 12 && variable(3000000) == 12 && huge(0) == 42 && huge(3499999) == 42); }

// --- branches
#include <assert.h>

static void *buffer[5];
[[gnu::noinline]] static void leave(void) { __builtin_longjmp(buffer, 1); }

[[gnu::noinline]] static int interpret(const char *code) {
    static void *const labels[] = {&&end, &&add, &&twice};
    int value = 0;
    goto *labels[*code++];
add:
    value += 1;
    goto *labels[*code++];
twice:
    value *= 2;
    goto *labels[*code++];
end:
    return value;
}

[[gnu::noinline]] static int choose(int key, int x) {
    switch (key) {
    case 0: return x + 1;
    case 1: return x * 3;
    case 2: return x ^ 5;
    case 3: return x / 7;
    case 4: return -x;
    default: return 0;
    }
}

int main(void) {
    volatile int value = interpret("\1\2\1\2");
    for (int key = 0; key < 5; key++)
        value = choose(key, value);
    if (__builtin_setjmp(buffer) == 0)
        leave();
    assert(value == -2);
}

// --- addresses_with_a_base_outside
#include <assert.h>
#include <stdint.h>

static long words[4] = {1, 2, 3, 4};
[[gnu::noinline]] static long far(long *base) { return base[0x7000000]; }
[[gnu::noinline]] static long indexed(long *base, long index) { return base[index]; }

int main(void) {
    volatile uintptr_t start = (uintptr_t)words;
    assert(far((long *)(start - 0x38000000)) == 1 && indexed(words + 3, -2) == 2);
    assert(indexed((long *)(start - (1L << 40)), (1L << 37) + 2) == 3);
}

// --- thread_locals_and_atomics
#include <assert.h>

_Thread_local int counter = 5;
_Thread_local _Alignas(256) char large[100000];
static __int128 pair = 1;

[[gnu::target("cx16")]] static int swap(__int128 old) { return __sync_bool_compare_and_swap(&pair, old, old << 100); }

int main(void) {
    volatile long address = (long)large;
    assert(++counter == 6 && address % 256 == 0 && large[99999] == 0 && swap(1) && !swap(1));
}

// --- a_convention_that_would_use_the_base
[[gnu::noinline, clang::preserve_none]] long weigh(long a, long b, long c, long d) { return a + 2 * b + 4 * c + 8 * d; }
int main(int count, char **words) { return weigh(count, 2, 3, 4) != 49; }

// --- inline_assembly
#include <assert.h>
#include <cpuid.h>

[[gnu::naked]] static int second(int *words) { asm("1: mov 4(%rdi), %eax; ret"); }

int main(void) {
    int words[4] = {1, 2, 3, 4}, value, *address;
    unsigned highest, unused;
    __cpuid(0, highest, unused, unused, unused);
    asm volatile("lock; incl %0" : "+m"(words[0]));
    asm volatile("lock addl $10, (2 * 2)(%0) # ; ret" ::"r"(words) : "memory");
    asm volatile("movl -4(%1, %2, 4), %0" : "=r"(value) : "r"(words), "r"(3L) : "memory");
    asm volatile("lea 12(%1), %0" : "=r"(address) : "r"(words));
    asm volatile("" ::: "r14");
    assert(highest > 0 && words[0] == 2 && second(words) == 12 && value == 3 && address == words + 3);
}

// --- intel_syntax
// RUN: palisade cc --sandbox -O2 -masm=intel %s -o a && palisade run a
[[gnu::naked]] static int at(int *words, long index) { asm("mov eax, dword ptr [rdi + rsi*4 + 4]\n ret"); }
int main(void) { return at((int[]){1, 2, 0}, 1); }

// --- what_cannot_be_confined
// RUN: ! palisade cc --sandbox -c -DTEXT='"syscall"' %s 2>&1 | cat
// RUN: ! palisade cc --sandbox -c -DTEXT='"rep movsb"' %s 2>&1 | cat
// RUN: ! palisade cc --sandbox -c -DTEXT='"jmp *%rax"' %s 2>&1 | cat
// RUN: ! palisade cc --sandbox -c -DTEXT='"mov %fs:0, %rax"' %s 2>&1 | cat
// RUN: ! palisade cc --sandbox -c -DTEXT='"mov %rax, %r14"' %s 2>&1 | cat
// RUN: ! palisade cc --sandbox -c -DTEXT='".byte 0xc3"' %s 2>&1 | cat
// CHECK: error: in @culprit:
void before(void) {}
void culprit(void) { asm(TEXT); }
void after(void) {}
