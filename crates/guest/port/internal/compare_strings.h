// Compares strings a vector at a time, and a byte at a time near the end of a page.
#pragma once

#include "chunk.h"

static inline int compare_strings(const unsigned char *a, const unsigned char *b, size_t limit) {
    for (size_t at = 0; at < limit;) {
        if (FITS_PAGE(a + at) && FITS_PAGE(b + at)) {
            Chunk left = AT(Chunk, a + at);
            unsigned stops = WHERE((left != AT(Chunk, b + at)) | (left == 0));
            at += stops ? __builtin_ctz(stops) : CHUNK;
            if (stops)
                return at < limit ? a[at] - b[at] : 0;
        } else if (a[at] != b[at] || a[at] == 0) {
            return a[at] - b[at];
        } else {
            at++;
        }
    }
    return 0;
}
