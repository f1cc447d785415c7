// With cmpxchg16b, atomics of 128 bits link without libatomic.
// RUN: clang-22 -O2 -mcx16 -emit-llvm -c %s -o in.bc && palisade compile --verify-each in.bc -o out.o && clang-22 out.o && ./a.out
#include <assert.h>
#include <pthread.h>

static _Atomic unsigned __int128 total;
static const unsigned __int128 STEP = (unsigned __int128)3 << 63;

static void *count(void *unused) {
    for (int i = 0; i < 10000; i++) total += STEP;
    return unused;
}

int main(void) {
    pthread_t other;
    total = STEP;
    pthread_create(&other, 0, count, 0);
    count(0);
    pthread_join(other, 0);
    unsigned __int128 expected = 1;
    assert(!__c11_atomic_compare_exchange_strong(&total, &expected, 5, 5, 5) && expected == 20001 * STEP);
    assert(__c11_atomic_compare_exchange_strong(&total, &expected, 5, 5, 5) && total == 5);
}
