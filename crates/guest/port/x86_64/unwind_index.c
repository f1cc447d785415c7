// The index of the code that the host has added above the module. The unwinder finds the module's own frames itself.

#include <stdint.h>

#include "unwind_index.h"

// One for each added object, in rising order. All addresses here are offsets from the sandbox's base.
struct entry {
    uint32_t code, frames;
};

// The host fills this in.
struct {
    uint32_t first_code, entries, count;
} __palisade_added_index;

enum { ABSOLUTE = 0, OMITTED = 0xff };

// An `.eh_frame_hdr` without a table. The unwinder is done with it before it asks again.
static struct __attribute__((packed)) {
    uint8_t version, frames_encoding, count_encoding, table_encoding;
    char *frames;
} header = {1, ABSOLUTE, OMITTED, OMITTED};

int _dl_find_object(void *address, struct dl_find_object *found) {
    uint32_t offset = (uintptr_t)address, count = __palisade_added_index.count;
    if (!count || offset < __palisade_added_index.first_code) return -1;
    char *base = (char *)((uintptr_t)&header >> 32 << 32);
    const struct entry *entry = (const struct entry *)(base + __palisade_added_index.entries);
    for (; count > 1; count -= count / 2)
        if (entry[count / 2].code <= offset) entry += count / 2;
    header.frames = base + entry->frames;
    *found = (struct dl_find_object){base + entry->code, base + offset + 1, &header};
    return 0;
}
