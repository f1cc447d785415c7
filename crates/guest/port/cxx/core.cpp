// Strings, containers and utilities.

#include <libcxx/src/memory.cpp>
#include <libcxx/src/any.cpp>
#include <libcxx/src/bind.cpp>
#include <libcxx/src/call_once.cpp>
#include <libcxx/src/chrono.cpp>
#include <libcxx/src/exception.cpp>
#include <libcxx/src/expected.cpp>
#include <libcxx/src/functional.cpp>
#include <libcxx/src/hash.cpp>
#include <libcxx/src/legacy_pointer_safety.cpp>
#include <libcxx/src/memory_resource.cpp>
#include <libcxx/src/new_helpers.cpp>
#include <libcxx/src/optional.cpp>
#include <libcxx/src/print.cpp>
#include <libcxx/src/random.cpp>
#include <libcxx/src/random_shuffle.cpp>
#include <libcxx/src/stdexcept.cpp>
#include <libcxx/src/string.cpp>
#include <libcxx/src/system_error.cpp>
#include <libcxx/src/typeinfo.cpp>
#include <libcxx/src/valarray.cpp>
#include <libcxx/src/variant.cpp>
#include <libcxx/src/vector.cpp>
