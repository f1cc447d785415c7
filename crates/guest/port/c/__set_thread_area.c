// Sets the thread pointer.

#include "pthread_impl.h"

hidden uintptr_t __palisade_thread_pointer;

// A positive result tells musl that there can be no other threads.
int __set_thread_area(void *pointer) {
    __palisade_thread_pointer = (uintptr_t)pointer;
#ifdef __arm__
    __syscall(__ARM_NR_set_tls, pointer);
#endif
    return 1;
}
