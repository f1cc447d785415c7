// Weak, comdat, alias, ifunc, hidden and named-section symbols shared by two objects.
// RUN: $ROOT/tests/programs/check halves %s
// RUN: $ROOT/tests/programs/check --arm halves %s
// STDOUT: ok
#include "check.h"

inline int constructions;
template <class T> T per_type = 7;

NOINLINE inline int &counter() {
    static int value = 40 + ++constructions;
    return value;
}

struct Shape {
    virtual int sides() { return 3; }
};

struct View {
    int &(*counter)();
    long *per_type;
    Shape *shape;
};

extern "C" {
[[gnu::weak]] int absent_function();
[[gnu::weak]] extern int absent_data;
[[gnu::visibility("hidden")]] extern int hidden[3];
extern const int __start_entries[], __stop_entries[];
extern int data, data_alias, replaced_data;
int function(), function_alias(), resolved(int), replaced(), only_weak();
View second_view();
}

[[gnu::used, gnu::section("entries")]] static const int entry = HALF;
static Shape shape;

#if HALF == 1
[[gnu::weak]] int replaced() { return -1; }
[[gnu::weak]] int replaced_data = -1;
[[gnu::weak]] int only_weak() { return 12; }
void *stored[] = {(void *)absent_function, &absent_data, &hidden[2], (void *)resolved, &data_alias};

int main() {
    CHECK(replaced() == 10 && replaced_data == 11 && only_weak() == 12);
    CHECK(!absent_function && !&absent_data && !OPAQUE(stored[0]) && !OPAQUE(stored[1]));
    CHECK(stored[2] == hidden + 2 && hidden[2] == 15);

    View view = second_view();
    CHECK(view.counter == counter && view.per_type == &per_type<long> && *view.per_type == 7);
    CHECK(++counter() == 42 && view.counter() == 42 && constructions == 1);
    CHECK(view.shape->sides() == 3 && memcmp((void *)view.shape, (void *)&shape, sizeof shape) == 0);

    CHECK(function_alias() == 13 && OPAQUE(&function_alias) == OPAQUE(&function));
    CHECK(data_alias == 14 && OPAQUE(stored[4]) == OPAQUE(&data));
    CHECK(resolved(4) == 8 && OPAQUE(&resolved)(5) == 10 && ((int (*)(int))OPAQUE(stored[3]))(6) == 12);
    CHECK(__stop_entries - __start_entries == 2 && __start_entries[0] + __start_entries[1] == 3);
    return passed();
}
#else
extern "C" {
int replaced_data = 11, data = 14, hidden[3] = {0, 0, 15};
int replaced() { return 10; }
int function() { return 13; }
[[gnu::alias("function")]] int function_alias();
[[gnu::alias("data")]] extern int data_alias;

static int twice(int value) { return 2 * value; }
void *resolver() { return (void *)twice; }
[[gnu::ifunc("resolver")]] int resolved(int);

View second_view() { return {counter, &per_type<long>, &shape}; }
}
#endif
