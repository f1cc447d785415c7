// What -S writes is the same program, for clang's assembler and for GNU's.
// RUN: palisade c++ -O2 -g -fPIC -S %s -o a.s && clang++-22 a.s && ./a.out
// RUN: palisade-c++ -g -ffunction-sections -fdata-sections -S %s -o a.s && g++ a.s -Wl,--gc-sections && ./a.out
// STDOUT: early
// STDOUT: caught "7" 2.5 größe
#include <cstdio>

thread_local int calls = 5;
inline int shared_zeros[100];
extern "C" [[gnu::weak]] void absent();
[[gnu::constructor(200)]] static void early() { std::puts("early"); }
[[gnu::used, gnu::retain]] static const char *const kept[] = {"a", "b"};

template <class T> [[gnu::noinline]] void raise(T x) { throw x + ++calls + shared_zeros[x]; }
const char *größe = "größe";

int main(int count, char **) {
    if (absent) absent();
    try {
        raise(count);
    } catch (int x) {
        std::printf("caught \"%d\" %g %s\n", x, count * 2.5, größe);
    }
}
