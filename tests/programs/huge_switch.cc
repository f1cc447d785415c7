// Dense, sparse and clustered switches of up to a thousand cases, tried at every label and just beside it.
// RUN: $ROOT/tests/programs/check whole %s
// RUN: $ROOT/tests/programs/check --arm whole %s
// STDOUT: ok
#include "check.h"

#define ANSWER(n, state) (((state) ^ (n)) * (2 * (n) + 3))
#define CASE(n) case label(n): return ANSWER(n, state);

template <class T, int Count, auto label> NOINLINE static uint32_t choose(T value, uint32_t state) {
    if constexpr (Count == 1024) switch (value) { TIMES1024(CASE, 0) }
    if constexpr (Count == 256) switch (value) { TIMES256(CASE, 0) }
    if constexpr (Count == 64) switch (value) { TIMES64(CASE, 0) }
    return 0;
}

template <class T, int Count, auto label> static void check() {
    T labels[Count];
    for (int n = 0; n < Count; n++) labels[n] = label(n);
    const T offsets[] = {0, 1, T(-1), T(Count), T(1ull << 32), T(T(1) << 4 * sizeof(T)), T(T(1) << 8 * sizeof(T) - 1)};
    for (T base : labels)
        for (T offset : offsets) {
            T value;
            __builtin_add_overflow(base, offset, &value);
            uint32_t state = OPAQUE(0x5000u), expected = 0;
            for (int n = 0; n < Count; n++)
                if (labels[n] == value) expected = ANSWER(n, state);
            CHECK(choose<T, Count, label>(value, state) == expected);
        }
}

#define SWITCH(T, count, label) check<T, count, [](int n) { return T(label); }>()

int main() {
    SWITCH(int32_t, 1024, n - 500);
    SWITCH(uint64_t, 64, n);
    SWITCH(uint64_t, 1024, n * 0x9e3779b97f4a7c15u);
    SWITCH(int64_t, 256, (n / 16 - 8) * (1ll << 31) + n % 16);
    SWITCH(int32_t, 256, 0x7fffff80u + n);
    SWITCH(uint32_t, 256, n * 3 - 99);
    SWITCH(int8_t, 256, n);
    SWITCH(int16_t, 64, n * 2 - 64);
    using Wide = unsigned _BitInt(128);
    SWITCH(Wide, 64, (Wide(n / 16) << 64) + n % 16);
    return passed();
}
