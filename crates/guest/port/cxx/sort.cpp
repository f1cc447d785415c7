// Sorting of built-in types.

#include <libcxx/src/algorithm.cpp>
