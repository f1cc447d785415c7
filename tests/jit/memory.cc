// A first call takes nothing from the program's memory, and calls none of its functions.
// RUN: run --lazy --sandbox --memory-limit 2

// --- many_first_calls_with_no_memory_left
extern "C" void *malloc(__SIZE_TYPE__);
void *volatile kept;
volatile int depth;
template <int left> [[gnu::noinline]] void descend() {
  if constexpr (left > 0) descend<left - 1>();
  else throw 7;
  depth = left;
}
int main() {
  while ((kept = malloc(1000))) {}
  while ((kept = malloc(1))) {}
  try {
    descend<700>();
  } catch (int caught) {
    return caught - 7;
  }
  return 1;
}

// --- the_programs_own_malloc
alignas(16) char pool[1 << 16];
volatile int used, calls;
extern "C" void *malloc(__SIZE_TYPE__ size) {
  calls = calls + 1, used = used + (size + 15) / 16 * 16;
  return pool + sizeof pool - used;
}
extern "C" void free(void *) {}
template <int left> [[gnu::noinline]] void descend() {
  if constexpr (left > 0) descend<left - 1>();
  if (used < 0) throw 7;
}
int main() {
  descend<100>();
  return calls;
}
