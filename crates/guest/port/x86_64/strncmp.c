// Compares the beginnings of strings.

#include "compare_strings.h"
#include <string.h>

int strncmp(const char *a, const char *b, size_t limit) {
    return compare_strings((const void *)a, (const void *)b, limit);
}
