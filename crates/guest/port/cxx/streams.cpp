// Streams and locales.

#include <libcxx/src/ios.cpp>
#include <libcxx/src/ios.instantiations.cpp>
#include <libcxx/src/locale.cpp>
#include <libcxx/src/ostream.cpp>
#include <libcxx/src/fstream.cpp>
#include <libcxx/src/strstream.cpp>
#include <libcxx/src/regex.cpp>
