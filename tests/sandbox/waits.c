// A guest has one thread, so nothing can end its waits.

// --- a_wait_without_an_end_is_a_deadlock
// RUN: palisade cc --sandbox %s && palisade run a.out 2>&1
// STATUS: 126
// CHECK: the guest was stopped for a deadlock
// CHECK: main+
#include <pthread.h>
int main(void) {
    static pthread_mutex_t lock;
    return pthread_mutex_lock(&lock) + pthread_mutex_lock(&lock);
}

// --- a_long_wait_ends_at_the_time_limit
// RUN: palisade cc --sandbox %s && palisade run --time-limit 0.1 a.out 2> /dev/null
// STATUS: 124
#include <semaphore.h>
#include <time.h>
int main(void) {
    sem_t none;
    sem_init(&none, 0, 0);
    return sem_timedwait(&none, &(struct timespec){time(0) + 3600});
}
