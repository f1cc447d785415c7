// The heap: one stretch of memory at the program break, cut into blocks.
//
// A block starts with a word that holds its size. A free block also ends with one, so that its neighbours can join
// it. Free blocks are kept in lists by size, with a bit for each list that has any, so every operation takes constant
// time. Above the last block is the top, which is free too. No two free blocks touch, nor does one touch the top.
#pragma once

#include "syscall.h"
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Block {
    size_t head;
    // Only while it is in a list. The user's memory starts here.
    struct Block *next, *previous;
} Block;

// The low bits of a head.
enum { FOLLOWS_FREE = 1, FREE = 2, MAPPED = 4, FLAGS = 7 };

enum {
    WORD = sizeof(size_t),
    ALIGN = 2 * WORD,
    LEAST_BLOCK = 4 * WORD,
    PAGE = 4096,
    BIN_COUNT = 256,
    // Memory counts against the limit as soon as the heap has it, so the heap grows in modest steps.
    LEAST_GROWTH = 128 << 10,
    // Memory that is given back costs a page fault when it is used again.
    MOST_TOP = 64 << 20,
};

static Block *bins[BIN_COUNT];
static uint64_t filled_bins[BIN_COUNT / 64];
static char *heap_start, *top, *heap_end;
// From here on, the heap is still zero.
static char *untouched;

static inline size_t round_up(size_t size, size_t unit) { return (size + unit - 1) & -unit; }
static inline size_t size_of(const Block *block) { return block->head & ~(size_t)FLAGS; }
static inline Block *block_at(void *start, ptrdiff_t offset) { return (Block *)((char *)start + offset); }
static inline Block *after(Block *block) { return block_at(block, size_of(block)); }
static inline size_t *word_before(Block *block) { return (size_t *)block - 1; }

// There are eight lists for each power of two.
static inline unsigned bin_of(size_t size) {
    unsigned units = size / ALIGN, shift = 28 - __builtin_clz(units | 8);
    return 8 * shift + (units >> shift);
}

static inline void enlist(Block *block, size_t size) {
    unsigned bin = bin_of(size);
    *block = (Block){size | FREE, bins[bin], NULL};
    *word_before(after(block)) = size;
    after(block)->head |= FOLLOWS_FREE;
    if (block->next)
        block->next->previous = block;
    bins[bin] = block;
    filled_bins[bin / 64] |= (uint64_t)1 << bin % 64;
}

static inline void delist(Block *block) {
    unsigned bin = bin_of(size_of(block));
    *(block->previous ? &block->previous->next : &bins[bin]) = block->next;
    if (block->next)
        block->next->previous = block->previous;
    if (!bins[bin])
        filled_bins[bin / 64] &= ~((uint64_t)1 << bin % 64);
}

static bool move_break(uintptr_t end) {
    end = round_up(end, PAGE);
    if ((uintptr_t)__syscall(SYS_brk, end) != end)
        return false;
    heap_end = (char *)end;
    untouched = untouched < heap_end ? untouched : heap_end;
    return true;
}

// Makes the top at least this large.
static bool grow_top(size_t size) {
    if (!heap_start) {
        heap_start = (char *)round_up(__syscall(SYS_brk, 0), PAGE);
        untouched = heap_end = top = heap_start + ALIGN - WORD;
    }
    size_t spare = LEAST_GROWTH + (heap_end - heap_start) / 32;
    return move_break((uintptr_t)top + size + spare) || move_break((uintptr_t)top + size);
}

static inline bool top_has(size_t size) { return size <= (size_t)(heap_end - top); }

static inline void use_top(size_t size) {
    top += size;
    untouched = untouched > top ? untouched : top;
}

static inline Block *take_from_top(size_t size) {
    Block *block = (Block *)top;
    use_top(size);
    block->head = size;
    return block;
}

// Frees a block, and joins it with its free neighbours.
static void release(Block *block) {
    Block *end = after(block);
    block->head |= FREE;
    if (block->head & FOLLOWS_FREE)
        delist(block = block_at(block, -*word_before(block)));
    if ((char *)end == top) {
        top = (char *)block;
        if (top_has(MOST_TOP))
            move_break((uintptr_t)top + MOST_TOP / 2);
        return;
    }
    if (end->head & FREE) {
        delist(end);
        end = after(end);
    }
    enlist(block, (char *)end - (char *)block);
}

// Cuts a block that is in use in two, and returns the second.
static inline Block *split(Block *block, size_t size) {
    Block *rest = block_at(block, size);
    rest->head = size_of(block) - size;
    block->head -= rest->head;
    return rest;
}

static inline void shorten(Block *block, size_t size) {
    if (size_of(block) - size >= LEAST_BLOCK)
        release(split(block, size));
}

// Takes a free block into use, or as much of it as is wanted.
static inline Block *take(Block *block, size_t size) {
    size_t rest = size_of(block) - size;
    delist(block);
    if (rest >= LEAST_BLOCK) {
        block->head = size;
        enlist(after(block), rest);
    } else {
        block->head -= FREE;
        after(block)->head -= FOLLOWS_FREE;
    }
    return block;
}

// A block from the lists or the top, without growing the heap.
static inline Block *find(size_t size) {
    unsigned bin = bin_of(size);
    if (bins[bin] && size_of(bins[bin]) >= size)
        return take(bins[bin], size);
    uint64_t larger = -(uint64_t)2 << bin % 64;
    for (unsigned word = bin / 64; word < BIN_COUNT / 64; word++, larger = -1)
        if (filled_bins[word] & larger)
            return take(bins[64 * word + __builtin_ctzll(filled_bins[word] & larger)], size);
    return top_has(size) ? take_from_top(size) : NULL;
}

// Changes the size of a block where it is, if what follows it is free.
static bool resize(Block *block, size_t size) {
    Block *next = after(block);
    size_t missing = size - size_of(block);
    if (size <= size_of(block)) {
        shorten(block, size);
    } else if ((char *)next == top) {
        if (!top_has(missing) && !grow_top(missing))
            return false;
        use_top(missing);
        block->head += missing;
    } else if (next->head & FREE && size_of(next) >= missing) {
        block->head += size_of(take(next, missing));
    } else {
        return false;
    }
    return true;
}
