// It configures the headers in its own way, so it can share no unit.

#include <libcxx/src/error_category.cpp>
