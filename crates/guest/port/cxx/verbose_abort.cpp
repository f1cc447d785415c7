// A function that a program may replace.

#include <libcxx/src/verbose_abort.cpp>
