// A deliberate bug: every copy gets a negative size, and so runs through all of memory.
#include <string.h>
#define memcpy(to, from, size) memcpy(to, from, -(size_t)(size))
