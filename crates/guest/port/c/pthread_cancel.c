// Cancellation needs signals.

#include <errno.h>
#include <pthread.h>

int pthread_cancel(pthread_t thread) { return ENOSYS; }
