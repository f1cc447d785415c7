// Guaranteed tail calls between the halves, direct and indirect, that permute register and stack arguments.
// RUN: $ROOT/tests/programs/check halves %s
// RUN: $ROOT/tests/programs/check --arm halves %s
// STDOUT: ok
#include "check.h"

typedef struct {
    long whole[8];
    double real[2];
    uintptr_t depth;
} Result;

#define PARAMETERS long turns, long a, long b, long c, long d, long e, long f, long g, short h, double x, float y
Result rotate(PARAMETERS), swap(PARAMETERS);

#if HALF == 1
Result rotate(PARAMETERS) {
    if (turns == 0) return (Result){{a, b, c, d, e, f, g, h}, {x, y}, (uintptr_t)__builtin_frame_address(0)};
    [[clang::musttail]] return swap(turns - 1, b, c, d, e, f, g, h, a, y, x);
}

int main(void) {
    const long counts[] = {0, 1, 2, 3, 5, 1000001};
    uintptr_t depth = 0;
    for (int i = 0; i < COUNT(counts); i++) {
        long expected[] = {1, 2, 3, 4, 5, 6, 7, -8};
        for (long turn = 0; turn < counts[i]; turn++) {
            long *e = expected, next[] = {e[1], e[2], e[3], e[4], e[5], e[0], e[7], e[6]};
            memcpy(expected, next, sizeof next);
        }
        Result result = OPAQUE(&rotate)(counts[i], 1, 2, 3, 4, 5, 6, 7, -8, 0.5, 0.25f);
        CHECK(memcmp(result.whole, expected, sizeof expected) == 0);
        CHECK(result.real[counts[i] % 2] == 0.5 && result.real[1 - counts[i] % 2] == 0.25);
        if (i == 0) depth = result.depth;
        CHECK(result.depth - depth + 1024 < 2048);
    }
    return passed();
}
#else
Result swap(PARAMETERS) {
    volatile char frame[5000];
    frame[turns % 5000] = 1;
    [[clang::musttail]] return OPAQUE(&rotate)(turns, a, b, c, d, e, h, g, f, x, y);
}
#endif
