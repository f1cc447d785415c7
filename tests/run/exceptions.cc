// RUN: execute
// RUN: run --verify-each
// RUN: run --lazy

// --- caught_after_cleanups
#include <cstdio>
#include <stdexcept>
#include <vector>

struct Noisy {
  ~Noisy() { std::puts("cleanup"); }
};

__attribute__((noinline)) static int element(unsigned index) {
  Noisy noisy;
  return std::vector<int>(2).at(index);
}

int main() {
  try {
    element(5);
  } catch (int) {
    std::puts("wrong handler");
  } catch (const std::out_of_range &) {
    std::puts("out of range");
  }
}
// STDOUT: cleanup
// STDOUT: out of range

// --- uncaught_terminates
// STATUS: 9
#include <cstdlib>
#include <exception>

int main() {
  std::set_terminate([] { std::_Exit(9); });
  throw 1;
}
