// A program that picks its path at run time builds, whatever its paths use, and runs on this processor.
// One that reaches an intrinsic which Palisade lacks says so.
// RUN: palisade cc -O2 %s -o program 2>&1 | grep -c 'warning: .*tilezero' && ./program && (./program lacking; echo $?) 2>&1 | grep -v Illegal
// STDOUT: 1
// STDOUT: 2016 16
// STDOUT: palisade: the program reached @llvm.x86.tilezero.internal, which is not supported
// STDOUT: 132
#include <immintrin.h>
#include <stdio.h>

[[gnu::target("avx512bw,avx512vbmi")]] int sum_widely(unsigned char *bytes) {
  __m512i all = _mm512_loadu_si512(bytes);
  all = _mm512_permutexvar_epi8(all, all);
  return _mm512_reduce_add_epi64(_mm512_sad_epu8(all, _mm512_setzero_si512()));
}

int sum(unsigned char *bytes) {
  int total = 0;
  for (int i = 0; i < 64; i++) total += bytes[i];
  return total;
}

[[gnu::target_clones("arch=x86-64-v4", "avx2", "default")]] int count_multiples(unsigned char *bytes, int len) {
  int count = 0;
  for (int i = 0; i < len; i++) count += bytes[i] % 4 == 0;
  return count;
}

[[gnu::target("amx-tile")]] void clear(void *memory) {
  __tile1024i tile = {16, 64};
  __tile_zero(&tile);
  __tile_stored(memory, 64, tile);
}

int main(int count, char **arguments) {
  static unsigned char bytes[1024];
  for (int i = 0; i < 64; i++) bytes[i] = i;
  if (count > 1) clear(bytes);
  int is_wide = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi");
  printf("%d %d\n", is_wide ? sum_widely(bytes) : sum(bytes), count_multiples(bytes, 63 + count));
}
