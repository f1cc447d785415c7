// Paths and files.

#include <libcxx/src/filesystem/directory_entry.cpp>
#include <libcxx/src/filesystem/directory_iterator.cpp>
#include <libcxx/src/filesystem/filesystem_clock.cpp>
#include <libcxx/src/filesystem/filesystem_error.cpp>
#include <libcxx/src/filesystem/operations.cpp>
#include <libcxx/src/filesystem/path.cpp>
