// Division of 128-bit integers.

#include "divide.h"
#include <features.h>
#include <stdint.h>

// The quotient must fit in a word.
hidden uint64_t __divide_two_words(unsigned __int128 a, uint64_t b);

static inline unsigned __int128 divide_by_word(unsigned __int128 a, uint64_t b, unsigned __int128 *remainder) {
    uint64_t high = a >> 64, low = __divide_two_words((unsigned __int128)(high % b) << 64 | (uint64_t)a, b);
    *remainder = (uint64_t)a - low * b;
    return (unsigned __int128)(high / b) << 64 | low;
}

DIVISION(unsigned __int128, __int128, ti, if (b >> 64 == 0) return divide_by_word(a, b, remainder))
