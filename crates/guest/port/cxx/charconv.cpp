// Numbers as text.

#include <libcxx/src/charconv.cpp>
#include <libcxx/src/ryu/d2fixed.cpp>
#include <libcxx/src/ryu/d2s.cpp>
#include <libcxx/src/ryu/f2s.cpp>
