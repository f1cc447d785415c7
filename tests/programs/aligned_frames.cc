// Over-aligned locals in one frame with dynamic allocas, incoming stack arguments and outgoing ones.
// RUN: $ROOT/tests/programs/check whole %s
// RUN: $ROOT/tests/programs/check --arm whole %s
// STDOUT: ok
#include "check.h"

NOINLINE static void fill(void *block, size_t size, size_t alignment, int byte) {
    CHECK(OPAQUE((uintptr_t)block) % alignment == 0);
    memset(OPAQUE(block), byte, size);
}

NOINLINE static bool holds(const char *block, size_t size, int byte) {
    while (size && OPAQUE(block)[size - 1] == byte) size--;
    return size == 0;
}

NOINLINE int weigh(int a, int b, int c, int d, int e, int f, int g, int h, int i) {
    alignas(2 * sizeof(void *)) char usual[3];
    fill(usual, sizeof usual, 2 * sizeof(void *), 0);
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i;
}

template <size_t Alignment, bool Dynamic>
NOINLINE int frame(int size, int b, int c, int d, int e, int f, int g, int h, int i) {
    char odd[5];
    alignas(Alignment) char fixed[Alignment + 1];
    fill(odd, sizeof odd, 1, 1), fill(fixed, sizeof fixed, Alignment, 2);
    if constexpr (Dynamic) {
        char *kept = (char *)__builtin_alloca_with_align(size, 8 * Alignment);
        fill(kept, size, Alignment, 3);
        for (int turn = 0; turn < 300; turn++) {  // overflows the stack unless each turn gives its array back
            alignas(Alignment) char scoped[size + 40000];
            fill(scoped, size, Alignment, 4);
            CHECK(OPAQUE(&weigh)(1, b, c, d, e, f, g, h, i) == 285);
            CHECK(holds(scoped, size, 4) && holds(kept, size, 3));
        }
    }
    int result = OPAQUE(&weigh)(i, h, g, f, e, d, c, b, 1);
    CHECK(holds(odd, sizeof odd, 1) && holds(fixed, sizeof fixed, 2));
    return result;
}

template <size_t Alignment> NOINLINE static void check(int offset) {
    char *shift = (char *)__builtin_alloca(offset);
    fill(shift, offset, 1, 5);
    CHECK(OPAQUE(&frame<Alignment, false>)(offset, 2, 3, 4, 5, 6, 7, 8, 9) == 165);
    CHECK(OPAQUE(&frame<Alignment, true>)(offset, 2, 3, 4, 5, 6, 7, 8, 9) == 165);
    CHECK(holds(shift, offset, 5));
}

int main() {
    for (int offset = 1; offset < OPAQUE(140); offset += 7)
        check<16>(offset), check<32>(offset), check<64>(offset), check<512>(offset), check<4096>(offset);
    return passed();
}
