// Finds a byte. It reads only aligned vectors, and none past the one with the byte, since the size may be too large.

#include "chunk.h"
#include <string.h>

void *memchr(const void *memory, int byte, size_t size) {
    if (size == 0)
        return NULL;
    const char *start = memory;
    size_t skipped = (uintptr_t)start % CHUNK, at = 0;
    unsigned found = WHERE(AT(Chunk, start - skipped) == REPEATED(byte)) >> skipped;
    for (size_t next = CHUNK - skipped; !found && next < size; next += CHUNK)
        found = WHERE(AT(Chunk, start + (at = next)) == REPEATED(byte));
    return found && at + __builtin_ctz(found) < size ? (char *)start + at + __builtin_ctz(found) : NULL;
}
