// RUN: execute
// RUN: run --verify-each
// RUN: run --lazy
// FLAGS: -fno-exceptions
#include <iostream>
#include <mutex>
#include <string>

struct Farewell {
  std::string text;
  ~Farewell() { std::cout << text << std::endl; }
};

static Farewell global{"global destructor"};
thread_local Farewell local{"thread"};

int main() {
  // This passes the callable through thread-local variables of the library.
  static std::once_flag once;
  for (int i = 0; i < 2; i++) std::call_once(once, [] { local.text += " destructor"; });
}
// STDOUT: thread destructor
// STDOUT: global destructor
