// Constructors and destructors run by priority across objects, and in source order within one.
// RUN: $ROOT/tests/programs/check halves %s
// RUN: $ROOT/tests/programs/check --arm halves %s
// STDOUT: ok
#include "check.h"

inline char events[40];
inline void happen(char event) { events[strlen(events)] = event; }

struct Object {
    char name;
    Object(char name) : name(name) { happen(name); }
    ~Object() { happen(name - 'a' + 'A'); }
};

inline Object in_both_halves('h');

#if HALF == 1
[[gnu::constructor(9000)]] static void fourth() { happen('d'); }
[[gnu::constructor(101)]] static void first() { happen('a'); }
[[gnu::constructor(9000)]] static void fifth() { happen('e'); }
[[gnu::destructor(1000)]] static void earlier_end() { happen('y'); }
static Object plain('i'), next_plain('j');

[[gnu::destructor(101)]] static void last_end() {
    if (strcmp(events, "abcdefghijk-KJIHCxyz") != 0) fail(events, __func__, __LINE__);
    passed();
}

int main() { happen('-'); }
#else
[[gnu::constructor(10000)]] static void sixth() { happen('f'); }
[[gnu::init_priority(1000)]] static Object third('c');
[[gnu::constructor(999)]] static void second() { happen('b'); }
[[gnu::destructor(200)]] static void later_end() { happen('z'); }
[[gnu::destructor(20000)]] static void earliest_end() { happen('x'); }
[[gnu::used, gnu::section(".init_array.20000")]] static void (*by_hand)() = [] { happen('g'); };
static Object last_plain('k');
#endif
