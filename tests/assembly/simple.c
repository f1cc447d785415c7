// Statements that Palisade encodes itself, so they compile where there is no assembler.
// RUN: execute
// RUN: clang-22 -O2 -w -emit-llvm -c %s -o in.bc && PATH= $(which palisade) compile in.bc -o out.o
#include <assert.h>
#include <cpuid.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

struct pair { int low, high; };

static void blank(long x) {
    long tied = x, anywhere = x, array[3] = {x, 2, 3};
    unsigned __int128 wide = (unsigned __int128)x << 64 | 5;
    double real = x;
    struct pair pair = {x, 7};
    uint32_t narrow = x << 32 | 9;
    __asm__("" : "+r"(tied));
    __asm__("# a comment" : "+g"(anywhere), "+m"(array), "+r"(wide), "+r"(narrow) : "g"(3), "X"(real) : "memory");
    __asm__("" : "+x"(real), "+r"(pair));
    __asm__("" : "+r"(real));
    __asm__("" : "+m,r"(tied));
    __asm__ volatile("" : "+b"(tied) : : "r12", "xmm3");
    assert(tied == x && anywhere == x && array[0] == x && wide >> 64 == x && real == x && (uint64_t)narrow == 9);
    assert(pair.low == x && pair.high == 7);
}

static unsigned lesser(unsigned a, unsigned b) {
    __asm__("cmp %1, %0\n\tcmova %1, %0" : "+r"(a) : "r"(b));
    return a;
}

[[gnu::noinline]] static void jump_back(void **buffer) { __builtin_longjmp(buffer, 1); }

[[gnu::noinline]] static long jumps(long kept) {
    void *buffer[5];
    volatile int rounds = 0;
    if (__builtin_setjmp(buffer) == 0 || rounds < 3) {
        rounds++;
        jump_back(buffer);
    }
    return kept * 10 + rounds;
}

[[gnu::naked]] static long second(long, long) { __asm__("mov %rsi, %rax; ret"); }

int main(int argc, char **) {
    blank(argc + 10);
    assert(lesser(argc, 5) == 1 && lesser(9, argc + 3) == 4 && jumps(argc + 3) == 43 && second(1, 2) == 2);
    unsigned leaves, name[3];
    __cpuid(0, leaves, name[0], name[2], name[1]);
    assert(leaves > 0 && (name[0] & 0x80808080) == 0 && name[0] != 0);
    long process;
    __asm__ volatile(".p2align 5\nnop; pause; syscall" : "=a"(process) : "0"((long)SYS_getpid) : "rcx", "r11", "memory");
    assert(process == getpid());
    _Bool below, equal;
    __asm__("cmpq %3, %2" : "=@ccb"(below), "=@ccz"(equal) : "r"((long)argc), "r"(2L));
    assert(below && !equal);
}
