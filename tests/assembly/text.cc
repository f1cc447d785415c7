// Text for the system's assembler, amid everything else that a function can have.
// RUN: execute
// RUN: execute --function-sections
#include <cassert>
#include <cstdint>
#include <immintrin.h>

extern "C" {
long counter = 40;
thread_local long own = 7;
[[gnu::used]] static long twice(long x) asm("twice");
static long twice(long x) { return 2 * x; }
long also_twice(long), local_helper(long), in_intel(long), throws_through(void (*)());
extern const char greeting[];
extern long zeros[100];
}

asm(".globl also_twice; .set also_twice, twice\n"
    "local_helper: mov counter@GOTPCREL(%rip), %rax; add (%rax), %rdi; jmp twice // to the IR's own\n"
    ".intel_syntax\n.globl in_intel\nin_intel: lea rax, [rdi + 3]\nret\n.att_syntax\n"
    "throws_through: .cfi_startproc; push %rbx; .cfi_adjust_cfa_offset 8; call *%rdi; ud2; .cfi_endproc\n"
    ".section .rodata; greeting: .asciz \"a#b//c\"\n"
    ".bss; .balign 64; zeros: .zero 800\n");

[[gnu::noinline]] static void thrower() { throw 5; }

// Branches, a jump table, landing pads and label addresses all lie beyond text that is long or empty.
[[gnu::noinline]] static int surrounded(int choice) {
    int sum = 0;
    for (int i = 0; i < 3; i++) {
        asm volatile(".rept 100; addl $1, %0; .endr" : "+r"(sum));
        asm volatile(".p2align 6");
        try {
            switch (choice + i) {
            case 0: asm volatile(".if 0; .endif"); break;
            case 1: asm volatile("addl %1, %0" : "+m"(sum) : "i"(1000)); break;
            case 2: thrower(); break;
            case 3: throws_through(thrower); break;
            case 4: sum += local_helper(0); break;
            case 5: sum = -sum; break;
            }
        } catch (int thrown) {
            sum += thrown;
        }
    }
    static void *const labels[] = {&&even, &&odd};
    goto *labels[choice & 1];
even:
    asm volatile("shll %0" : "+r"(sum));
odd:
    return sum;
}

inline int in_comdat(int x) {
    asm(".pushsection .rodata; 1: .long 9; .popsection; addl 1b(%%rip), %0" : "+r"(x));
    return x;
}

[[gnu::naked]] static long naked_sum(long, long) { asm("push %rbx; lea (%rdi,%rsi), %rbx; mov %rbx, %rax; pop %rbx; ret"); }

[[gnu::target("avx2")]] static bool doubles_wide(int x) {
    __m256i in = _mm256_setr_epi32(x, 2, 3, 4, 5, 6, 7, 8), out;
    asm("vpaddd %1, %1, %0" : "=x"(out) : "x"(in));
    return _mm256_extract_epi32(out, 0) == 2 * x && _mm256_extract_epi32(out, 7) == 16;
}

static void x87(double one) {
    for (int i = 0; i < 20; i++) {
        long double sine, cosine, scaled;
        double sum;
        asm("fsincos" : "=t"(cosine), "=u"(sine) : "0"(0.0L));
        asm("fyl2x" : "=t"(scaled) : "0"(8.0L), "u"((long double)one * 2) : "st(1)");
        asm("fadd %2, %%st" : "=&t"(sum) : "0"(one), "f"(2.5));
        assert(sine == 0 && cosine == 1 && scaled == 6 && sum == 3.5);
    }
}

int main(int argc, char **) {
    assert(also_twice(4) == 8 && local_helper(2) == 84 && in_intel(1) == 4 && naked_sum(2, 3) == 5);
    assert(greeting[1] == '#' && greeting[5] == 'c' && zeros[99] == 0 && (uintptr_t)zeros % 64 == 0);
    assert(surrounded(argc - 1) == 2610 && surrounded(argc + 2) == -385 && in_comdat(argc) == 10);
    assert(!__builtin_cpu_supports("avx2") || doubles_wide(argc));
    x87(argc);
    long value, pair[2] = {1, 2};
    asm("mov %%fs:own@tpoff, %0; add %H1, %0; add 8+%1, %0; add $%n2, %0" : "=&r"(value) : "m"(pair), "i"(1));
    assert(value == 10);
    asm("mov %c1(%%rip), %0" : "=r"(value) : "Ws"(&counter));
    assert(value == 40);
    unsigned __int128 product;
    asm("mov %1, %%rax; mulq %1" : "=&A"(product) : "r"(1L << 40));
    assert(product == (unsigned __int128)1 << 80);
}
