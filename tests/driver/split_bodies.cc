// The annotation for clearing the stack covers the functions that clang splits off.

// --- coroutines_and_openmp
// RUN: palisade c++ -O2 -std=c++20 -fopenmp -c %s -o a.o && palisade audit --json a.o | python3 -c 'import json, sys; [print(f["symbol"], f["frame"]["exit"]["status"]) for f in json.load(sys.stdin)["functions"] if "omp" in f["symbol"] or "resume" in f["symbol"]]' | sed 's/^.omp[^ ]*/task/' | sort -u
// STDOUT: later.resume cleared
// STDOUT: plain.omp_outlined not-cleared
// STDOUT: sign.omp_outlined cleared
// STDOUT: task cleared
#include <coroutine>
struct Task {
  void *frame;
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this).address()}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};
#define WIPES __attribute__((annotate("clear-stack=exit"), noinline))
#define USE_KEY { char copy[64]; __builtin_memcpy(copy, key, 64); use(copy); }
extern "C" {
void use(void *) noexcept;
WIPES Task later(const char *key) { USE_KEY co_return; }
WIPES void sign(const char *key) {
#pragma omp parallel
  USE_KEY
#pragma omp task
  USE_KEY
}
void plain(const char *key) {
#pragma omp parallel
  USE_KEY
}
}
