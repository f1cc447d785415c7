// The string routines, at every alignment and right up to memory that cannot be read.

// RUN: palisade cc --sandbox $SANDBOX_TARGET -O1 -fno-builtin %s -o a && palisade run a
#include <assert.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, LONGEST = 150, SPAN = 300 };

static char *guarded_page(void) {
    char *pages = mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(munmap(pages, PAGE) == 0 && mprotect(pages + 2 * PAGE, PAGE, PROT_NONE) == 0);
    return pages + PAGE;
}

static void check_strings(char *a, char *b, int length) {
    for (int i = 0; i < length; i++)
        a[i] = i + 1;
    a[length] = 0;
    assert(strlen(a) == length && stpcpy(b, a) == b + length);
    assert(strcmp(a, b) == 0 && strncmp(a, b, SIZE_MAX) == 0 && memcmp(a, b, length + 1) == 0);
    assert(strchr(a, 0) == a + length && !strchr(a, length + 1) && !memchr(a, length + 1, length + 1));
    for (int i = 0; i < length; i++) {
        assert(strchr(a, i + 1) == a + i && memchr(a, i + 257, SIZE_MAX) == a + i && !memchr(a, i + 1, i));
        b[i] = -56;
        assert(strcmp(a, b) < 0 && strncmp(b, a, i + 1) > 0 && strncmp(a, b, i) == 0);
        assert(memcmp(b, a, length) > 0 && memcmp(a, b, i + 1) < 0 && memcmp(a, b, i) == 0);
        b[i] = a[i];
    }
}

static void number(char *span) {
    for (int i = 0; i < SPAN; i++)
        span[i] = i;
}

static void check_writes(char *span, int to, int from, int size) {
    number(span);
    assert(memmove(span + to, span + from, size) == span + to);
    for (int i = 0; i < SPAN; i++)
        assert(span[i] == (char)(i >= to && i < to + size ? i - to + from : i));
    assert(memset(span + to, -3, size) == span + to);
    for (int i = 0; i < SPAN; i++)
        assert(span[i] == (char)(i >= to && i < to + size ? -3 : i));
}

int main(void) {
    char *a = guarded_page(), *b = guarded_page();
    for (int length = 0; length < LONGEST; length++) {
        for (int shift = 0; shift < 17; shift++) {
            check_strings(a + PAGE - 1 - length, b + shift, length);
            check_strings(a + shift, b + PAGE - 1 - length, length);
            for (int distance = 0; distance < 130; distance += 1 + distance) {
                check_writes(a, shift, shift + distance, length);
                check_writes(a + PAGE - SPAN, SPAN - length - shift, SPAN - length - shift - distance, length);
            }
        }
    }
    assert(!memchr(a + PAGE, 0, 0) && memcmp(a + PAGE, b + PAGE, 0) == 0 && strncmp(a + PAGE, b + PAGE, 0) == 0);
}
