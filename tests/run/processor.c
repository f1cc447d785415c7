// What a program learns of the processor is what it learns when clang links it.

// --- features
// RUN: clang-22 %s -o linked && clang-22 -c -emit-llvm %s -o a.bc && diff <(./linked) <(palisade run a.bc)
// RUN: clang-22 %s -o linked && palisade cc --sandbox %s && diff <(./linked) <(palisade run a.out)
#include <stdio.h>
#define SHOW(name) printf(name " %d\n", !!__builtin_cpu_supports(name));
int main(void) {
    SHOW("cmov") SHOW("popcnt") SHOW("sse") SHOW("sse2") SHOW("sse3") SHOW("ssse3")
    SHOW("sse4.1") SHOW("sse4.2") SHOW("avx") SHOW("avx2") SHOW("fma") SHOW("bmi")
    SHOW("bmi2") SHOW("aes") SHOW("pclmul") SHOW("vpclmulqdq") SHOW("adx") SHOW("cx16")
    SHOW("f16c") SHOW("sahf") SHOW("64bit") SHOW("lzcnt") SHOW("movbe") SHOW("prfchw")
    SHOW("rdrnd") SHOW("rdseed") SHOW("sha") SHOW("vaes") SHOW("x86-64") SHOW("x86-64-v2")
    SHOW("x86-64-v3")
}

// --- makers_and_clones
// RUN: clang-22 %s -o linked && clang-22 -c -emit-llvm %s -o a.bc && diff <(./linked) <(palisade run --lazy a.bc)
#include <stdio.h>
[[gnu::target_clones("avx2", "default")]] int chosen(void) { return 7; }
int main(void) { printf("%d %d %d\n", __builtin_cpu_is("amd"), __builtin_cpu_is("intel"), chosen()); }
