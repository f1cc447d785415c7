// `palisade cc --sandbox` with what people and build systems pass.

// --- compiles_and_links
// RUN: palisade cc --sandbox -c %s -o a.o && ar rc liba.a a.o && palisade cc --sandbox -L. -la -lm -pthread && palisade run a.out
// RUN: palisade-cc -Werror -no-pie -g -s %s --sandbox --target x86_64-linux-gnu -o 'a b' && palisade run 'a b'
// RUN: palisade cc --sandbox %s -Wl,-ojoined && palisade run joined
// RUN: palisade cc --sandbox %s -Wl,--output=long && palisade run long
// RUN: palisade cc --sandbox -r %s -o a.o && palisade cc --sandbox a.o && palisade run a.out
// RUN: palisade cc --sandbox -S %s -o a.s && palisade cc --sandbox a.s && palisade run a.out
// STDOUT: hello
#include <stdio.h>
#if !defined __PALISADE_SANDBOX__ || defined __GLIBC__ || __has_include(<linux/types.h>)
#error These are the host's headers.
#endif
int main(void) { puts("hello"); }

// --- the_library_has_all_that_it_needs
// RUN: palisade c++ --sandbox -xc %s -Wl,--no-gc-sections,--whole-archive
int main(void) { return 0; }

// --- foreign_code_is_refused
// RUN: palisade cc -c %s -o a.o && ! palisade cc --sandbox a.o 2>&1 | cat && test ! -e a.out
// CHECK: a.out: error: in @main:
int main(void) { return 0; }

// --- a_failed_link_leaves_the_output_alone
// RUN: palisade cc -c %s -o a.o && echo old > a.out && ! palisade cc --sandbox -s a.o 2>&1 | cat && cat a.out
// CHECK: a.out: error: in @main:
// CHECK: old
int main(void) { return 0; }

// --- outputs
// RUN: palisade cc --sandbox %s -o /dev/null && test -c /dev/null && palisade cc --sandbox %s && test -x a.out
// RUN: palisade cc --sandbox %s -Wl,--version > /dev/null && test ! -e a.out
int main(void) { return 0; }

// --- data_before_functions
// RUN: palisade cc --sandbox -fsanitize=undefined -fsanitize-trap=all %s 2>&1
// RUN: palisade cc --sandbox --target=armv7-linux-gnueabihf -c -fsanitize=function -fsanitize-trap=all %s 2>&1
// STATUS: 3
// CHECK: in @main: -fsanitize=function
int main(void) { return 0; }

// --- other_sanitizers
// RUN: palisade cc --sandbox -fsanitize=undefined -fsanitize-trap=all -fno-sanitize=function %s && palisade run a.out
int main(int count, char **words) { return count - 1; }

// --- a_library_keeps_what_the_loader_needs
// RUN: palisade cc --sandbox -shared -s %s && nm -j a.out | grep -x '__palisade_..port_\(malloc\|from_host\)\|twice'
// RUN: echo '{ global: twice; local: *; };' > map && palisade cc --sandbox -shared -s -Wl,--version-script=map %s && nm -j a.out | grep -x '__palisade_..port_\(malloc\|from_host\)\|twice'
// RUN: palisade cc --sandbox -shared -Wl,--exclude-libs,ALL %s && nm -j a.out | grep -x '__palisade_..port_\(malloc\|from_host\)\|twice'
// RUN: palisade cc --sandbox -shared %s && strip a.out && nm -Dj a.out | grep -x '__palisade_..port_\(malloc\|from_host\)\|twice'
// STDOUT: __palisade_export_malloc
// STDOUT: __palisade_import_from_host
// STDOUT: twice
int from_host(int);
int twice(int x) { return from_host(from_host(x)); }

// --- a_library_without_its_symbols_is_refused
// RUN: echo twice > kept && ! palisade cc --sandbox -shared -Wl,-z,defs,--retain-symbols-file=kept %s 2>&1 | cat
// CHECK: removes symbols that a library module needs
int twice(int x) { return 2 * x; }

// --- host_libraries_are_out_of_reach
// RUN: ! palisade cc --sandbox %s -lmvec 2>&1 | cat
// CHECK: cannot find -lmvec
int main(void) { return 0; }

// --- undefined_functions_of_a_library_are_imports
// RUN: palisade cc --sandbox -shared %s -o a && palisade validate a > /dev/null && nm a | grep -o '__palisade_import.*\| T twice\| W malloc$' && ! palisade cc --sandbox -shared -Wl,-z,defs %s 2> /dev/null
// STDOUT: __palisade_import_from_host
// STDOUT:  W malloc
// STDOUT:  T twice
int from_host(int);
[[gnu::weak]] int optional(void);
int twice(int x) { return optional ? optional() : from_host(from_host(x)); }

// --- other_targets
// RUN: palisade cc --sandbox --target=aarch64-linux-gnu %s
// STATUS: 3
// STDERR: palisade: error: --sandbox is not supported for aarch64-linux-gnu; the targets are x86_64-linux-gnu and armv7-linux-gnueabihf

// --- wrong_sources
// RUN: ! PALISADE_CACHE=cache PALISADE_GUEST_SOURCE=%s palisade cc --sandbox %s 2>&1 | cat
// RUN: ! PALISADE_CACHE=cache PALISADE_GUEST_SOURCE=. palisade cc --sandbox %s 2>&1 | cat
// RUN: mkdir -p lib/{libc/{musl,include/{{arm,x86_64}-linux,generic}-musl},libcxx,libcxxabi,libunwind} && ! PALISADE_CACHE=cache PALISADE_GUEST_SOURCE=. palisade cc --sandbox %s 2>&1 | cat
// CHECK: ziglang==0.14.1

// --- sections_of_code_and_absent_functions
// RUN: palisade cc --sandbox %s && palisade run a.out
[[gnu::weak]] int absent(void);
[[gnu::section("own"), gnu::aligned(256)]] int apart(void) { return absent ? absent() : 0; }
int main(void) { return apart(); }

// --- resolvers
// RUN: palisade cc --sandbox %s
// STATUS: 3
// STDERR: palisade: error: `ifunc` and `target_clones` are not supported with --sandbox
[[gnu::target_clones("avx2", "default")]] int chosen(void) { return 0; }
int main(void) { return chosen(); }

// --- a_variable_is_no_import
// RUN: palisade cc --sandbox -shared %s
// RUN: palisade cc --sandbox -shared -fPIC --jump-tables %s
// STATUS: 3
// STDERR: palisade: error: the variable "counter" is undefined, and only a function can be imported
extern int counter;
int get(void) { return counter; }
