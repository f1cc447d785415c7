// The standard streams. They have a constructor, so only a program that uses them should link them.

#include <libcxx/src/iostream.cpp>
