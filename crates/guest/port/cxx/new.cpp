// The operators that a program may replace.

#define _LIBCXXABI_BUILDING_LIBRARY
#include <libcxxabi/src/stdlib_new_delete.cpp>
