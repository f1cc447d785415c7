// All four TLS models, each reached from a program and a shared library on several threads.
// RUN: $ROOT/tests/programs/check library %s
// RUN: $ROOT/tests/programs/check --arm library %s
// STDOUT: ok
#include <pthread.h>

#include "check.h"

#define MODEL(name) __attribute__((tls_model(name)))

extern thread_local int general, in_program, zeroed[1000];
extern thread_local long long initial MODEL("initial-exec");
int *general_address(void);
double advance(int a, int b, int c, int d, double x, double y);

#if HALF == 1
thread_local int in_program = 5;
static thread_local alignas(64) short local MODEL("local-exec") = 6;
static pthread_barrier_t barrier;

static void *work(void *argument) {
    int step = (intptr_t)argument;
    CHECK(general == 1 && initial == 1ll << 40 && zeroed[999] == 0 && in_program == 5 && local == 6);
    CHECK(general_address() == &general && OPAQUE((uintptr_t)&local) % 64 == 0);
    for (int turn = 1; turn <= 3; turn++) {
        local += step;
        CHECK(advance(step, 2 * step, 3 * step, 4 * step, 0.5, 8) == (3 + turn * step) * 0.5 + (4 + turn) * 8);
        pthread_barrier_wait(&barrier);
    }
    CHECK(general == 1 + 3 * step && initial == (1ll << 40) + 6 * step && zeroed[999] == 9 * step);
    CHECK(in_program == 5 + 12 * step && local == 6 + 3 * step);
    return NULL;
}

int main(void) {
    pthread_t threads[3];
    pthread_barrier_init(&barrier, NULL, COUNT(threads) + 1);
    for (intptr_t i = 0; i < COUNT(threads); i++) CHECK(pthread_create(&threads[i], NULL, work, (void *)(i + 1)) == 0);
    work((void *)9);
    for (int i = 0; i < COUNT(threads); i++) pthread_join(threads[i], NULL);
    return passed();
}
#else
thread_local int general MODEL("global-dynamic") = 1, zeroed[1000];
thread_local long long initial = 1ll << 40;
static thread_local char first MODEL("local-dynamic") = 3;
static thread_local alignas(32) int second MODEL("local-dynamic") = 4;

int *general_address(void) { return &general; }

// The arguments stay live across the hidden calls that find the variables.
double advance(int a, int b, int c, int d, double x, double y) {
    general += a, initial += b, zeroed[999] += c, in_program += d;
    CHECK(OPAQUE((uintptr_t)&second) % 32 == 0);
    return (first += a) * x + ++second * y;
}
#endif
