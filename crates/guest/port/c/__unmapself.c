// Only a detached thread that ends would come here.

#include "pthread_impl.h"

void __unmapself(void *base, size_t size) { __builtin_trap(); }
