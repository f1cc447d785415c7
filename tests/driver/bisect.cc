// `palisade bisect`. The no-op of `--machine-pass nop` plays the miscompilation: the program fails if it finds one.
// RUN: clang++-22 -O1 -g -c -emit-llvm %s -o a.bc && for n in 1 2 3 4; do palisade bisect a.bc --machine-pass nop --test "clang++-22 \$1 && ./a.out $n" 2> log; echo $?; done; tail -1 log
// STDOUT: @_ZL9interpreti is miscompiled
// STDOUT: 0
// STDOUT: @main fails, but only together with functions before it
// STDOUT: 0
// STDOUT: the test passes with all of Palisade's code
// STDOUT: 1
// STDOUT: 2
// STDOUT: palisade: error: the test fails even with all code from llc

static int starts;
static thread_local int total;
[[gnu::constructor]] static void start() { ++*(volatile int *)&starts; }

[[gnu::noinline]] static int interpret(int x) {
    static const void *const steps[] = {&&add, &&end};
    goto *steps[x & 1];
add:
    total += 10;
    goto *steps[++x & 1];
end:
    return total + x;
}

template <class T> [[gnu::noinline]] void raise(T x) { throw x + interpret(x); }
extern "C" int first() { return total; }
extern "C" [[gnu::alias("first")]] int second();

static bool is_ours(const void *code) { return *(const volatile unsigned char *)code == 0x90; }

int main(int count, char **words) {
    try {
        raise(count);
    } catch (int x) {
        if (x != 15 || starts != 1 || second() != 10) return 1;
    }
    switch (words[1][0]) {
    case '1': return is_ours((void *)interpret);
    case '2': return is_ours((void *)start) && is_ours((void *)main);
    case '3': return 0;
    default: return 1;
    }
}
