// Fills memory. The ends are written apart, and may overlap the rest.

#include "chunk.h"
#include <string.h>

void *memset(void *destination, int byte, size_t size) {
    char *to = destination, *end = to + size;
    if (size < CHUNK) {
        uint64_t word = 0x0101010101010101u * (unsigned char)byte;
        if (CHUNK > 8 && size >= 8)
            AT(uint64_t, to) = AT(uint64_t, end - 8) = word;
        else if (CHUNK > 4 && size >= 4)
            AT(uint32_t, to) = AT(uint32_t, end - 4) = word;
        else if (size)
            to[0] = to[size / 2] = end[-1] = byte;
        return destination;
    }
    Chunk chunk = REPEATED(byte);
    AT(Chunk, to) = AT(Chunk, end - CHUNK) = chunk;
    if (size <= 2 * CHUNK)
        return destination;
    AT(Chunk, to + CHUNK) = AT(Chunk, end - 2 * CHUNK) = chunk;
    if (size <= 4 * CHUNK)
        return destination;
    AT(Chunk, end - 4 * CHUNK) = AT(Chunk, end - 3 * CHUNK) = chunk;
    for (char *at = to + 2 * CHUNK - (uintptr_t)to % CHUNK; at < end - 4 * CHUNK; at += 4 * CHUNK)
        AT(Chunk, at + 3 * CHUNK) = AT(Chunk, at + 2 * CHUNK) = AT(Chunk, at + CHUNK) = AT(Chunk, at) = chunk;
    return destination;
}
