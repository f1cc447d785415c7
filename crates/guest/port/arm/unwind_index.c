// There are two indices: the module's own, and one for the code that the host has added above it.

#include "unwind_index.h"

struct entry {
    uint32_t function, instructions;
};

extern const struct entry __exidx_start[], __exidx_end[];

// The host fills this in.
struct {
    uintptr_t first_code;
    const struct entry *entries;
    int count;
} __palisade_added_index;

_Unwind_Ptr dl_unwind_find_exidx(_Unwind_Ptr address, int *count) {
    if (__palisade_added_index.count && address >= __palisade_added_index.first_code) {
        *count = __palisade_added_index.count;
        return (_Unwind_Ptr)__palisade_added_index.entries;
    }
    *count = __exidx_end - __exidx_start;
    return (_Unwind_Ptr)__exidx_start;
}
