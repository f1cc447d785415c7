// Exceptions through alternating frames of the two halves: cleanups, type matching, rethrow and noexcept.
// RUN: $ROOT/tests/programs/check halves %s
// RUN: $ROOT/tests/programs/check --arm halves %s
// STDOUT: ok
#include <exception>

#include "check.h"

inline char events[80];

struct Guard {
    char name;
    ~Guard() { events[strlen(events)] = name; }
};

struct Left { int left = 1; virtual ~Left() {} };
struct Right { int right = 2; };
struct Both : Left, Right {};

enum Kind { NOTHING, NUMBER, CLASS, POINTER, UNKNOWN };
void first(int depth, Kind kind), second(int depth, Kind kind);
void promise_not_to_throw() noexcept;

[[gnu::always_inline]] static inline void descend(int depth, Kind kind, void next(int, Kind)) {
    Guard outer{char('0' + depth)};
    if (depth == 0) {
        if (kind == NUMBER) throw 41;
        if (kind == CLASS) throw Both();
        if (kind == POINTER) throw "text";
        if (kind == UNKNOWN) throw 2.5;
        return;
    }
    int whole = OPAQUE(depth * 3);
    double real = OPAQUE(depth * 0.5);
    try {
        Guard inner{'.'};
        next(depth - 1, kind);
    } catch (int number) {
        CHECK(whole == depth * 3 && real == depth * 0.5);
        throw number + 1;
    } catch (Right &part) {
        CHECK(whole == depth * 3 && real == depth * 0.5);
        part.right += 10;
        throw;
    } catch (long) {
        CHECK(false);
    }
}

#if HALF == 1
void first(int depth, Kind kind) { descend(depth, kind, second); }

static int outcome(Kind kind) try {
    first(4, kind);
    return 0;
} catch (const char *text) {
    return text[0];
} catch (const Both &both) {
    return both.left + both.right;
} catch (int number) {
    return number;
} catch (...) {
    return -1;
}

int main() {
    const int expected[] = {0, 45, 43, 't', -1};
    for (int kind = NOTHING; kind <= UNKNOWN; kind++) {
        memset(events, 0, sizeof events);
        CHECK(outcome(Kind(kind)) == expected[kind]);
        CHECK(strcmp(events, "0.1.2.3.4") == 0 && std::uncaught_exceptions() == 0);
    }
    std::set_terminate([] { _Exit(passed()); });
    try {
        OPAQUE((void (*)())promise_not_to_throw)();
    } catch (...) {
    }
    CHECK(!"terminate was called");
}
#else
void second(int depth, Kind kind) { descend(depth, kind, first); }
void promise_not_to_throw() noexcept { first(2, UNKNOWN); }
#endif
