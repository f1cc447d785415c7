// Compares memory, a vector at a time.

#include "chunk.h"
#include <string.h>

static inline unsigned differences(const unsigned char *a, const unsigned char *b) {
    return WHERE(AT(Chunk, a) == AT(Chunk, b)) ^ 0xffff;
}

static inline int compare_first(const unsigned char *a, const unsigned char *b, unsigned differences) {
    return differences ? a[__builtin_ctz(differences)] - b[__builtin_ctz(differences)] : 0;
}

int memcmp(const void *left, const void *right, size_t size) {
    const unsigned char *a = left, *b = right;
    if (size < CHUNK) {
        if (size && FITS_PAGE(a) && FITS_PAGE(b))
            return compare_first(a, b, differences(a, b) & ((1u << size) - 1));
        for (; size && *a == *b; size--)
            a++, b++;
        return size ? *a - *b : 0;
    }
    size_t last = size - CHUNK;
    for (size_t at = 0; at < last; at += CHUNK) {
        unsigned found = differences(a + at, b + at);
        if (found)
            return compare_first(a + at, b + at, found);
    }
    return compare_first(a + last, b + last, differences(a + last, b + last));
}
