// Compares whole strings.

#include "compare_strings.h"
#include <string.h>

int strcmp(const char *a, const char *b) { return compare_strings((const void *)a, (const void *)b, SIZE_MAX); }
