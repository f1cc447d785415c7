// An exception passes through functions that were compiled at different times.
// RUN: run --lazy --verify-each
// RUN: run --lazy --sandbox
extern "C" int printf(const char *, ...);

struct Base {
  virtual int number() const { return 1; }
};
struct Derived : Base {
  int number() const override { return 2; }
};
struct Guard {
  int depth;
  ~Guard() { printf("%d ", depth); }
};

template <int depth> __attribute__((noinline)) void descend(bool is_derived) {
  Guard guard{depth};
  if constexpr (depth > 0) descend<depth - 1>(is_derived);
  else if (is_derived) throw Derived();
  else throw 7;
}

int main() {
  for (int round = 0; round < 2; round++) {
    try {
      round ? descend<3>(true) : descend<1>(false);
    } catch (const Base &caught) {
      printf("base %d\n", caught.number());
    } catch (int caught) {
      printf("int %d\n", caught);
    }
  }
}
// STDOUT: 0 1 int 7
// STDOUT: 0 1 2 3 base 2
