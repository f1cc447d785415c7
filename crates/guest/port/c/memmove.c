// Copies memory. A short copy reads both ends, which may overlap, before it writes them; so it has no loop and suits
// either direction.

#include "chunk.h"
#include <string.h>

#define BLOCK (4 * CHUNK)

#define COPY_ENDS(Type)                                                                                                \
    do {                                                                                                               \
        Type first = AT(Type, from), last = AT(Type, from + size - sizeof(Type));                                      \
        AT(Type, to) = first, AT(Type, to + size - sizeof(Type)) = last;                                               \
    } while (0)

typedef struct {
    Chunk a, b, c, d;
} Block;

static inline Block read_block(const char *at) {
    return (Block){AT(Chunk, at), AT(Chunk, at + CHUNK), AT(Chunk, at + 2 * CHUNK), AT(Chunk, at + 3 * CHUNK)};
}

static inline void write_block(char *at, Block block) {
    AT(Chunk, at) = block.a, AT(Chunk, at + CHUNK) = block.b;
    AT(Chunk, at + 2 * CHUNK) = block.c, AT(Chunk, at + 3 * CHUNK) = block.d;
}

// The loops write at aligned addresses. The ends that they leave are read first and written last.
static inline void copy_long(char *to, const char *from, size_t size) {
    if ((uintptr_t)to - (uintptr_t)from >= size) {
        Chunk first = AT(Chunk, from);
        Block last = read_block(from + size - BLOCK);
        for (size_t at = CHUNK - (uintptr_t)to % CHUNK; at < size - BLOCK; at += BLOCK)
            write_block(to + at, read_block(from + at));
        write_block(to + size - BLOCK, last);
        AT(Chunk, to) = first;
    } else {
        Block first = read_block(from);
        Chunk last = AT(Chunk, from + size - CHUNK);
        for (size_t end = size - (uintptr_t)(to + size) % CHUNK; end > BLOCK; end -= BLOCK)
            write_block(to + end - BLOCK, read_block(from + end - BLOCK));
        write_block(to, first);
        AT(Chunk, to + size - CHUNK) = last;
    }
}

static void *move(void *destination, const void *source, size_t size) {
    char *to = destination;
    const char *from = source;
    if (size < CHUNK) {
        if (CHUNK > 8 && size >= 8) {
            COPY_ENDS(uint64_t);
        } else if (CHUNK > 4 && size >= 4) {
            COPY_ENDS(uint32_t);
        } else if (size) {
            char first = from[0], middle = from[size / 2], last = from[size - 1];
            to[0] = first, to[size / 2] = middle, to[size - 1] = last;
        }
    } else if (size <= 2 * CHUNK) {
        COPY_ENDS(Chunk);
    } else if (size <= BLOCK) {
        Chunk second = AT(Chunk, from + CHUNK), third = AT(Chunk, from + size - 2 * CHUNK);
        COPY_ENDS(Chunk);
        AT(Chunk, to + CHUNK) = second, AT(Chunk, to + size - 2 * CHUNK) = third;
    } else {
        copy_long(to, from, size);
    }
    return destination;
}

// Weak, so that a program may define either one itself.
weak_alias(move, memmove);
weak_alias(move, memcpy);
