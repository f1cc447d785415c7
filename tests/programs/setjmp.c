// Values that only the second return of setjmp needs keep their stack slots while the first path spills its own.
// RUN: $ROOT/tests/programs/check whole %s
// RUN: $ROOT/tests/programs/check --arm whole %s
// STDOUT: ok
#include <setjmp.h>

#include "check.h"

#define EACH(M) M(0) M(1) M(2) M(3) M(4) M(5) M(6) M(7) M(8) M(9) M(10) M(11) M(12) M(13) M(14) M(15)
#define MAKE_EARLY(n) int early##n = OPAQUE(100 + n); double early_real##n = OPAQUE(n + 0.5);
#define TEST_EARLY(n) CHECK(early##n == 100 + n && early_real##n == n + 0.5);
#define MAKE_LATE(n) int late##n = OPAQUE(-n); double late_real##n = OPAQUE(n * 4.0);
#define TEST_LATE(n) CHECK(late##n == -n && late_real##n == n * 4.0);

static jmp_buf target;

NOINLINE static void interrupt(void) { (void)OPAQUE(0); }

[[noreturn]] NOINLINE static void jump_from(int depth, int value) {
    EACH(MAKE_LATE)
    interrupt();
    EACH(TEST_LATE)
    depth ? jump_from(depth - 1, value) : longjmp(target, value);
    abort();
}

NOINLINE static void slots_survive(void) {
    EACH(MAKE_EARLY)
    if (setjmp(target) == 0) {
        EACH(MAKE_LATE)
        interrupt();
        EACH(TEST_LATE)
        jump_from(3, 1);
    }
    EACH(TEST_EARLY)
}

NOINLINE static void returns_many_times(int size) {
    volatile int visits = 0;
    char text[size];
    memset(text, 'x', size);
    switch (setjmp(target)) {
    case 0: CHECK(visits++ == 0); jump_from(0, 7);
    case 7: CHECK(visits++ == 1); memset(OPAQUE(__builtin_alloca(size)), 0, size); jump_from(5, 0);
    case 1: CHECK(visits++ == 2); break;
    default: CHECK(0);
    }
    CHECK(visits == 3 && OPAQUE(&text[0])[0] == 'x' && OPAQUE(&text[0])[size - 1] == 'x');
}

int main(void) {
    EACH(MAKE_EARLY)
    slots_survive();
    returns_many_times(OPAQUE(333));
    EACH(TEST_EARLY)
    return passed();
}
