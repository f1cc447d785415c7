// The guest library's allocator.

// RUN: palisade cc --sandbox $SANDBOX_TARGET -O1 -fno-builtin %s -o a && palisade run --memory-limit 256 a

// --- blocks_keep_their_contents
#include <assert.h>
#include <malloc.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static struct { unsigned char *start, mark; size_t size; } blocks[500];

static size_t any_size(void) { return rand() % (1 << (rand() % 100 ? rand() % 13 : 18)); }

static void expect(const unsigned char *start, size_t size, int mark) {
    assert(size == 0 || (start[0] == mark && memcmp(start, start + 1, size - 1) == 0));
}

int main(void) {
    for (int round = 0; round < 100000; round++) {
        __auto_type block = &blocks[rand() % 500];
        size_t size = any_size(), align = _Alignof(max_align_t);
        int way = rand() % 4;
        expect(block->start, block->size, block->mark);
        if (way == 0) {
            block->start = realloc(block->start, size);
            expect(block->start, size < block->size ? size : block->size, block->mark);
        } else {
            free(block->start);
            block->start = way == 1 ? malloc(size) : way == 2 ? calloc(size, 1) : aligned_alloc(align <<= rand() % 9, size);
            expect(block->start, way == 2 ? size : 0, 0);
        }
        assert(block->start && (uintptr_t)block->start % align == 0 && malloc_usable_size(block->start) >= size);
        memset(block->start, block->mark = rand(), block->size = malloc_usable_size(block->start));
    }
}

// --- freed_memory_serves_any_size
#include <assert.h>
#include <errno.h>
#include <stdlib.h>

// Takes all that there is, and gives it back.
static size_t capacity(size_t size) {
    void **last = NULL;
    size_t total = 0;
    for (void **block; (block = malloc(size)); last = block, total += size)
        *block = last;
    assert(errno == ENOMEM);
    for (void **next; last; last = next)
        next = *last, free(last);
    return total >> 20;
}

int main(void) {
    static const size_t sizes[] = {1000, 40 << 20, 1 << 20, 2000, 200 << 20, 30000};
    for (int i = 0; i < 6; i++)
        assert(capacity(sizes[i]) >= 200);
}

// --- huge_blocks
#include <assert.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

int main(void) {
    char *block = aligned_alloc(1 << 16, 40 << 20);
    assert((uintptr_t)block % (1 << 16) == 0);
    block[0] = 1, block[(40 << 20) - 1] = 2;
    assert(!realloc(block, 300 << 20) && !realloc(block, SIZE_MAX));
    block = realloc(block, 200 << 20);
    assert(block[0] == 1 && block[(40 << 20) - 1] == 2);
    block[(200 << 20) - 1] = 3;
    free(block);
    assert(calloc(200 << 20, 1));
    assert(!malloc(SIZE_MAX) && !calloc(SIZE_MAX / 2 + 2, 2) && !aligned_alloc(SIZE_MAX / 2 + 1, 1) && errno == ENOMEM);
    assert(!aligned_alloc(48, 1) && errno == EINVAL);
}

// --- freeing_twice_faults
// STATUS: 126
// RUN: palisade cc --sandbox $SANDBOX_TARGET -fno-builtin -DSIZE=8 %s -o a && palisade run a 2> /dev/null
// RUN: palisade cc --sandbox $SANDBOX_TARGET -fno-builtin -DSIZE=8000 %s -o a && palisade run a 2> /dev/null
#include <stdlib.h>
int main(void) { void *block = malloc(SIZE); free(block), free(block); }

// --- a_program_may_bring_its_own
#include <assert.h>
#include <stdlib.h>
#include <string.h>

static char pool[64];
void *malloc(size_t size) { return pool; }
void free(void *block) {}
static void nothing(void) {}

int main(void) {
    assert(strdup("text") == pool);
    // The library needs memory for these.
    for (int i = 0; i < 100; i++)
        assert(atexit(nothing) == 0);
}
