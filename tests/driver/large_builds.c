// The engines of large builds work in front of `palisade-cc`.

// --- ccache
// RUN: export CCACHE_DIR=$PWD/cache; for n in 1 2; do ccache palisade-cc --machine-pass=nop -MMD -c %s -o $n.o; done && cmp 1.o 2.o && clang-22 2.o && ./a.out && ccache --print-stats | awk '/^(direct|preprocessed)_cache_hit/ { hits += $2 } END { print hits }'
// STDOUT: 1
int main(void) { return *(volatile unsigned char *)main != 0x90; }

// --- distcc
// RUN: $ROOT/tests/driver/with-distccd distcc palisade-cc --machine-pass=nop -c %s -o a.o && clang-22 a.o && ./a.out && grep -c COMPILE_OK distccd.log
// STDOUT: 1
int main(void) { return *(volatile unsigned char *)main != 0x90; }

// --- cmake_with_link_time_optimisation
// RUN: printf 'cmake_minimum_required(VERSION 3.13)\nproject(a C)\nset(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)\nadd_library(a STATIC %s)\n' > CMakeLists.txt && CC='palisade-cc --machine-pass=nop' cmake -B out . > log && cmake --build out > log && clang-22 out/liba.a && ./a.out
int main(void) { return *(volatile unsigned char *)main != 0x90; }

// --- job_server
// Make complains if it does not get every token back.
// RUN: unset MAKEFLAGS CARGO_MAKEFLAGS; printf 'all: a.o b.o\na.o:\n\t+palisade-cc -c %s -o $@\nb.o:\n\tpalisade-cc -c %s -o $@\n' > Makefile && make -s -j4 && cmp a.o b.o
// A pool of threads is started only for a free token, and then has one thread more than the tokens that it took.
// RUN: clang-22 -shared -fPIC -xc $ROOT/tests/driver/count-threads -o count.so && mkfifo tokens && exec 3<> tokens && count() { CARGO_MAKEFLAGS=--jobserver-auth=fifo:tokens LD_PRELOAD=./count.so palisade-cc -c %s 2>&1 | wc -l; } && none=$(count) && printf + >&3 && one=$(count) && read -t1 -n1 -u3 && [ $none = 0 ] && [ $one = $(($(nproc) > 1 ? 2 : 0)) ]
#define TWO(x) x##0(int a) { return a * __COUNTER__; } int x##1(int a) { return a / 3 + __COUNTER__; }
#define EIGHT(x) int TWO(x##0) int TWO(x##1) int TWO(x##2) int TWO(x##3)
#define MANY(x) EIGHT(x##0) EIGHT(x##1) EIGHT(x##2) EIGHT(x##3) EIGHT(x##4) EIGHT(x##5) EIGHT(x##6) EIGHT(x##7)
#define MORE(x) MANY(x##0) MANY(x##1) MANY(x##2) MANY(x##3) MANY(x##4) MANY(x##5) MANY(x##6) MANY(x##7)
MORE(f) MORE(g)
