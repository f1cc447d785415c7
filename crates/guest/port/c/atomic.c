// Atomic accesses of sizes that have no instruction. A module has one thread, so they need no lock.
//
// The compiler keeps these names for itself, so they are given as labels.

#include <stdbool.h>
#include <string.h>

void load(size_t, void *, void *, int) __asm__("__atomic_load");
void store(size_t, void *, void *, int) __asm__("__atomic_store");
void exchange(size_t, void *, void *, void *, int) __asm__("__atomic_exchange");
bool compare_exchange(size_t, void *, void *, void *, int, int) __asm__("__atomic_compare_exchange");
bool is_lock_free(size_t, void *) __asm__("__atomic_is_lock_free");

void load(size_t size, void *place, void *result, int order) { memmove(result, place, size); }

void store(size_t size, void *place, void *value, int order) { memmove(place, value, size); }

// `value` and `result` may be the same object.
void exchange(size_t size, void *place, void *value, void *result, int order) {
    for (size_t i = 0; i < size; i++) {
        char old = ((char *)place)[i];
        ((char *)place)[i] = ((char *)value)[i];
        ((char *)result)[i] = old;
    }
}

bool compare_exchange(size_t size, void *place, void *expected, void *desired, int success, int failure) {
    bool is_equal = memcmp(place, expected, size) == 0;
    memmove(is_equal ? place : expected, is_equal ? desired : place, size);
    return is_equal;
}

bool is_lock_free(size_t size, void *place) { return true; }
