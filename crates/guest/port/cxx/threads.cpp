// Locks and futures, which work within the one thread.

#include <libcxx/src/atomic.cpp>
#include <libcxx/src/barrier.cpp>
#include <libcxx/src/condition_variable.cpp>
#include <libcxx/src/future.cpp>
#include <libcxx/src/mutex.cpp>
#include <libcxx/src/shared_mutex.cpp>
#include <libcxx/src/thread.cpp>
