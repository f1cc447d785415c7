// The demangler.

#define _LIBCXXABI_BUILDING_LIBRARY
#include <libcxxabi/src/cxa_demangle.cpp>
