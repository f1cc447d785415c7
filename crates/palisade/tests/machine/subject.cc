// Keeps values in every kind of register and in the red zone, and throws through frames of several shapes.
#include <cstdio>
#include <cstring>

#define APART extern "C" __attribute__((noinline))

APART int leaf(int seed) {
  volatile int notes[12];
  for (int i = 0; i < 12; i++)
    notes[i] = seed * i;
  return notes[3] + notes[11];
}

APART unsigned long crowded(const unsigned long *in, int rounds) {
  unsigned long a = in[0], b = in[1], c = in[2], d = in[3], e = in[4], f = in[5], g = in[6], h = in[7];
  unsigned long i = a * 3, j = b * 5, k = c * 7, l = d * 9, m = e * 11, n = f * 13, o = g * 15, p = h * 17;
  while (rounds--) {
    a += b, b ^= c, c += d, d ^= e, e += f, f ^= g, g += h, h ^= i;
    i += j, j ^= k, k += l, l ^= m, m += n, n ^= o, o += p, p = p < a ? p + 1 : a;
  }
  return (a ^ b ^ c ^ d ^ e ^ f ^ g ^ h) + (i ^ j ^ k ^ l ^ m ^ n ^ o ^ p);
}

APART long double blend(double x, float y, long double z) { return x > y ? x * y + z : z / y; }

struct Guard {
  int *count;
  ~Guard() { ++*count; }
};

APART int risky(int length, int *count) {
  Guard guard{count};
  char line[length];
  std::memset(line, length, length);
  __asm__ volatile("" : : "r"(line) : "memory");
  if (leaf(line[0]) > 100)
    throw length;
  return line[length - 1];
}

int main() {
  static volatile unsigned long seed = 3;
  unsigned long in[8];
  for (int i = 0; i < 8; i++)
    in[i] = seed * i + 1;
  int count = 0, sum = 0;
  for (int length = 1; length < 12; length += seed) {
    try {
      sum += risky(length, &count);
    } catch (int thrown) {
      sum -= 2 * thrown;
    }
  }
  std::printf("%d %d %u %.3Lf\n", count, sum, (unsigned)crowded(in, 5), blend(seed, seed / 2.0f, 0.25L));
}
