// Finds the end of a string. An aligned vector never reaches into another page.

#include "chunk.h"
#include <string.h>

size_t strlen(const char *string) {
    if (FITS_PAGE(string)) {
        unsigned found = WHERE(AT(Chunk, string) == 0);
        if (found)
            return __builtin_ctz(found);
    }
    size_t skipped = (uintptr_t)string % CHUNK;
    const char *at = string - skipped;
    unsigned found = WHERE(AT(Chunk, at) == 0) >> skipped << skipped;
    while (!found)
        found = WHERE(AT(Chunk, at += CHUNK) == 0);
    return at + __builtin_ctz(found) - string;
}
