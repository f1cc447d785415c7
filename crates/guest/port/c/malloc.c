// The allocator, for one thread.
//
// A small block that is freed goes on a quick list for its size, and the heap still takes it to be in use. The lists
// are emptied before the heap grows, and at each large request, since lists that live long scatter blocks that are
// used together. A huge block is a mapping of its own, so that it can grow without being copied.
//
// The public names are weak, so that a program may bring its own allocator. musl's own uses then still come here.

#define _GNU_SOURCE
#include "heap.h"
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { QUICK_LIMIT = 2048, HUGE = 32 << 20 };

// No sandbox has room for more, and sums of such sizes do not overflow.
#define MOST_SIZE ((size_t)1 << (WORD == 8 ? 32 : 30))

static Block *quick[QUICK_LIMIT / ALIGN];
static bool has_quick;

static inline Block *block_of(void *memory) { return block_at(memory, -WORD); }
static inline void *memory_of(Block *block) { return block ? &block->next : NULL; }

static inline size_t block_size(size_t size) {
    return size < LEAST_BLOCK - WORD ? LEAST_BLOCK : round_up(size + WORD, ALIGN);
}

static void empty_quick_lists(void) {
    has_quick = false;
    for (Block **list = quick; list < quick + QUICK_LIMIT / ALIGN; list++) {
        while (*list) {
            Block *block = *list;
            *list = block->next;
            release(block);
        }
    }
}

// The word before a mapped block holds its offset in the mapping. Its size runs to the mapping's end.
static Block *mapped_block(void *mapping, size_t length, size_t offset) {
    if (mapping == MAP_FAILED)
        return NULL;
    Block *block = block_at(mapping, offset);
    *word_before(block) = offset;
    block->head = ((length - offset) & ~(size_t)FLAGS) | MAPPED;
    return block;
}

static inline void *mapping_of(Block *block) { return block_at(block, -*word_before(block)); }
static inline size_t mapping_length(Block *block, size_t size) { return round_up(*word_before(block) + size, PAGE); }

static Block *map(size_t size) {
    size_t length = round_up(size + ALIGN, PAGE);
    return mapped_block(__mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), length, WORD);
}

static Block *remap(Block *block, size_t size) {
    size_t offset = *word_before(block), length = mapping_length(block, size + ALIGN);
    void *mapping = __mremap(mapping_of(block), mapping_length(block, size_of(block)), length, MREMAP_MAYMOVE);
    return mapped_block(mapping, length, offset);
}

__attribute__((noinline)) static Block *obtain(size_t size) {
    empty_quick_lists();
    Block *block = find(size);
    if (block || (size >= HUGE && (block = map(size))))
        return block;
    if (grow_top(size))
        return take_from_top(size);
    // A mapping may be in the heap's way.
    return map(size);
}

__attribute__((noinline)) static void *allocate_slowly(size_t size) {
    Block *block = NULL;
    if (size >= QUICK_LIMIT && has_quick)
        empty_quick_lists();
    if (size >= MOST_SIZE || !((block = find(block_size(size))) || (block = obtain(block_size(size)))))
        errno = ENOMEM;
    return memory_of(block);
}

void *__libc_malloc(size_t size) {
    if (size <= QUICK_LIMIT - ALIGN - WORD) {
        Block **list = &quick[block_size(size) / ALIGN], *block = *list;
        if (block) {
            *list = block->next;
            return &block->next;
        }
    }
    return allocate_slowly(size);
}

__attribute__((noinline)) static void unmap(Block *block) {
    __syscall(SYS_munmap, mapping_of(block), mapping_length(block, size_of(block)));
}

// The two traps catch the commonest ways of freeing a block twice.
void __libc_free(void *memory) {
    if (!memory)
        return;
    Block *block = block_of(memory);
    if (block->head & FREE)
        __builtin_trap();
    if (block->head & MAPPED)
        return unmap(block);
    if (block->head >= QUICK_LIMIT)
        return release(block);
    Block **list = &quick[block->head / ALIGN];
    if (*list == block)
        __builtin_trap();
    block->next = *list;
    *list = block;
    has_quick = true;
}

void *__libc_calloc(size_t count, size_t each) {
    size_t size;
    char *zeros = untouched;
    char *memory = __libc_malloc(__builtin_mul_overflow(count, each, &size) ? SIZE_MAX : size);
    if (memory && memory < zeros && !(block_of(memory)->head & MAPPED))
        memset(memory, 0, size < (size_t)(zeros - memory) ? size : (size_t)(zeros - memory));
    return memory;
}

static size_t usable_size(void *memory) { return memory ? size_of(block_of(memory)) - WORD : 0; }

void *__libc_realloc(void *memory, size_t size) {
    if (!memory || size >= MOST_SIZE)
        return __libc_malloc(size);
    Block *block = block_of(memory);
    if (block->head & MAPPED)
        return memory_of(remap(block, block_size(size)));
    if (resize(block, block_size(size)))
        return memory;
    void *moved = __libc_malloc(size);
    if (moved) {
        memcpy(moved, memory, usable_size(memory));
        __libc_free(memory);
    }
    return moved;
}

static void *allocate_aligned(size_t align, size_t size) {
    if (align & (align - 1)) {
        errno = EINVAL;
        return NULL;
    }
    if (align <= ALIGN)
        return __libc_malloc(size);
    char *memory = __libc_malloc((size | align) >= MOST_SIZE ? SIZE_MAX : block_size(size) + align + LEAST_BLOCK);
    if (!memory)
        return NULL;
    Block *block = block_of(memory);
    size_t skipped = round_up((uintptr_t)memory + LEAST_BLOCK, align) - (uintptr_t)memory;
    if (block->head & MAPPED) {
        size_t length = mapping_length(block, size_of(block));
        return memory_of(mapped_block(mapping_of(block), length, *word_before(block) + skipped));
    }
    Block *aligned = split(block, skipped);
    release(block);
    shorten(aligned, block_size(size));
    return memory_of(aligned);
}

weak_alias(__libc_malloc, malloc);
weak_alias(__libc_free, free);
weak_alias(__libc_calloc, calloc);
weak_alias(__libc_realloc, realloc);
weak_alias(allocate_aligned, aligned_alloc);
weak_alias(usable_size, malloc_usable_size);
