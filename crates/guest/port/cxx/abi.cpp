// Exceptions, type information and static variables.

#define _LIBCXXABI_BUILDING_LIBRARY
#include <libcxxabi/src/abort_message.cpp>
#include <libcxxabi/src/cxa_aux_runtime.cpp>
#include <libcxxabi/src/cxa_default_handlers.cpp>
#include <libcxxabi/src/cxa_exception.cpp>
#include <libcxxabi/src/cxa_exception_storage.cpp>
#include <libcxxabi/src/cxa_guard.cpp>
#include <libcxxabi/src/cxa_handlers.cpp>
#include <libcxxabi/src/cxa_personality.cpp>
#include <libcxxabi/src/cxa_thread_atexit.cpp>
#include <libcxxabi/src/cxa_vector.cpp>
#include <libcxxabi/src/cxa_virtual.cpp>
#include <libcxxabi/src/fallback_malloc.cpp>
#include <libcxxabi/src/private_typeinfo.cpp>
#include <libcxxabi/src/stdlib_exception.cpp>
#include <libcxxabi/src/stdlib_stdexcept.cpp>
#include <libcxxabi/src/stdlib_typeinfo.cpp>
