// Every atomic update at every width: its result, its neighbours, and its behaviour between threads.
// RUN: $ROOT/tests/programs/check whole %s
// RUN: $ROOT/tests/programs/check --arm whole %s
// STDOUT: ok
#include <pthread.h>
#include <sched.h>

#include "check.h"

enum { THREADS = 4, TURNS = 100003, ROUNDS = 20, SLOTS = 20000, ORDER = __ATOMIC_SEQ_CST };

#define UPDATE(operation, result)                                                      \
    cells[0] = cells[2] = 0x55, cells[1] = a;                                          \
    CHECK(__atomic_##operation(OPAQUE(&cells[1]), b, ORDER) == a);                     \
    CHECK(cells[1] == T(result) && cells[0] == 0x55 && cells[2] == 0x55)

template <class T> static void check_results() {
    const T values[] = {0, 1, T(-1), T(1ull << (8 * sizeof(T) - 1)), T(scramble(1)), T(scramble(2)), T(0xffffffff)};
    T cells[3];
    for (T a : values)
        for (T b : values) {
            UPDATE(fetch_add, uint64_t(a) + b);
            UPDATE(fetch_sub, uint64_t(a) - b);
            UPDATE(fetch_and, a & b);
            UPDATE(fetch_or, a | b);
            UPDATE(fetch_xor, a ^ b);
            UPDATE(fetch_nand, ~(a & b));
            UPDATE(fetch_min, a < b ? a : b);
            UPDATE(fetch_max, a > b ? a : b);
            UPDATE(exchange_n, b);
            T seen = a;
            CHECK(__atomic_compare_exchange_n(OPAQUE(&cells[1]), &seen, T(9), false, ORDER, ORDER) == (a == b));
            CHECK(seen == b && cells[1] == (a == b ? 9 : b));
        }
}

static pthread_barrier_t barrier;
static uint8_t bytes[2];
static uint16_t shorts[2];
static uint64_t wide, mirrored;
static uint32_t toggled, swapped;
static double real;
static int flags[2][SLOTS], seen[2][SLOTS];

static void contend(int thread) {
    for (int turn = 0; turn < TURNS; turn++) {
        __atomic_fetch_add(&bytes[thread % 2], 1, __ATOMIC_RELAXED);
        __atomic_fetch_sub(&shorts[thread % 2], 1, __ATOMIC_RELEASE);
        __atomic_fetch_add(&wide, 0xffffffff, __ATOMIC_ACQ_REL);
        __atomic_fetch_add(&real, 0.5, ORDER);
        CHECK((__atomic_fetch_xor(&toggled, 1u << thread, ORDER) >> thread & 1) == turn % 2);
        uint32_t old = __atomic_load_n(&swapped, __ATOMIC_RELAXED);
        while (!__atomic_compare_exchange_n(&swapped, &old, old + 3, true, ORDER, __ATOMIC_RELAXED)) {}
        __atomic_store_n(&mirrored, old * 0x100000001ull, __ATOMIC_RELAXED);
        uint64_t both = __atomic_load_n(&mirrored, __ATOMIC_RELAXED);
        CHECK(both >> 32 == uint32_t(both));
    }
}

// Of two threads that each set a flag and then read the other's, at least one sees it set.
static void store_then_load(int thread) {
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&barrier);
        for (int i = 0; thread < 2 && i < SLOTS; i++) {
            for (int wait = 0; i && wait < 1000; wait++)  // keeps the two in step
                if (__atomic_load_n(&flags[1 - thread][i - 1], __ATOMIC_RELAXED)) break;
            if (round % 2) {
                __atomic_store_n(&flags[thread][i], 1, ORDER);
            } else {
                __atomic_store_n(&flags[thread][i], 1, __ATOMIC_RELAXED);
                __atomic_thread_fence(ORDER);
            }
            seen[thread][i] = __atomic_load_n(&flags[1 - thread][i], ORDER);
        }
        if (pthread_barrier_wait(&barrier) != PTHREAD_BARRIER_SERIAL_THREAD) continue;
        for (int i = 0; i < SLOTS; i++) CHECK(seen[0][i] || seen[1][i]);
        memset(flags, 0, sizeof flags);
    }
}

// Neighbouring threads go to different cores where there are some, so that they really overlap.
static void take_core(int thread) {
    cpu_set_t allowed, chosen{};
    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    for (int core = 0, skip = thread % CPU_COUNT(&allowed); skip >= 0; core++)
        if (CPU_ISSET(core, &allowed) && skip-- == 0) CPU_SET(core, &chosen);
    sched_setaffinity(0, sizeof chosen, &chosen);
}

static void *work(void *thread) {
    take_core((intptr_t)thread);
    pthread_barrier_wait(&barrier);
    contend((intptr_t)thread), store_then_load((intptr_t)thread);
    return nullptr;
}

int main() {
    check_results<int8_t>(), check_results<int16_t>(), check_results<int32_t>(), check_results<int64_t>();
    check_results<uint8_t>(), check_results<uint16_t>(), check_results<uint32_t>(), check_results<uint64_t>();

    pthread_t threads[THREADS];
    pthread_barrier_init(&barrier, nullptr, THREADS);
    for (intptr_t i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], nullptr, work, (void *)i) == 0);
    for (pthread_t thread : threads) pthread_join(thread, nullptr);
    const uint32_t total = THREADS * TURNS;
    for (int i = 0; i < 2; i++) CHECK(bytes[i] == uint8_t(total / 2) && shorts[i] == uint16_t(-(total / 2)));
    CHECK(wide == total * 0xffffffffull && real == total * 0.5 && swapped == total * 3 && toggled == 15);
    return passed();
}
