// Finds a byte or the end of a string. An aligned vector never reaches into another page.

#include "chunk.h"
#include <string.h>

static inline unsigned stops(const char *at, Chunk wanted) {
    return WHERE((AT(Chunk, at) == 0) | (AT(Chunk, at) == wanted));
}

char *__strchrnul(const char *string, int byte) {
    size_t skipped = (uintptr_t)string % CHUNK;
    const char *at = string - skipped;
    unsigned found = stops(at, REPEATED(byte)) >> skipped << skipped;
    while (!found)
        found = stops(at += CHUNK, REPEATED(byte));
    return (char *)at + __builtin_ctz(found);
}

weak_alias(__strchrnul, strchrnul);
