// Indirect calls in C, under `--cfi`.

// --- wrong_targets
// RUN: $ROOT/tests/cfi/build %s -O2 UNIT SHARED PLAIN_ARCHIVE && $ROOT/tests/cfi/try 0 1 2 3 4 5 6 7
// RUN: $ROOT/tests/cfi/build %s '-O0 -fuse-ld=lld' UNIT SHARED PLAIN_ARCHIVE && $ROOT/tests/cfi/try 0 1 2 3 4 5 6 7
// RUN: $ROOT/tests/cfi/build %s '-O2 -s -no-pie -ffunction-sections -Wl,--gc-sections' UNIT SHARED PLAIN_ARCHIVE && $ROOT/tests/cfi/try 0 1 2 3 4 5 6 7
// STDOUT: palisade: control-flow violation in main: expected int (int), found by_pointer, of type int (char const*)
// STDOUT: status 134
// STDOUT: palisade: control-flow violation in main: expected int (int), found in_library, of type void (double)
// STDOUT: status 134
// STDOUT: palisade: control-flow violation in main: expected int (int), found a null pointer
// STDOUT: status 134
// STDOUT: palisade: control-flow violation in main: expected int (int), found memory outside the program and its libraries
// STDOUT: status 134
// STDOUT: palisade: control-flow violation in main: expected int (int), found code that is not a known function
// STDOUT: status 134
// STDOUT: palisade: control-flow violation in main: expected int (int), found code that is not a known function
// STDOUT: status 134
// STDOUT: palisade: control-flow violation in main: expected int (int), found data
// STDOUT: status 134
#include <stdlib.h>
int right(int), by_pointer(const char *);
void *from_library(void), *from_archive(void);
#if UNIT
int right(int x) { return x; }
int by_pointer(const char *text) { return 1; }
#elif SHARED
static void in_library(double x) {}
void *from_library(void) { return in_library; }
#elif PLAIN_ARCHIVE
static int square(int x) { return x * x + x; }
void *from_archive(void) { return square; }
#else
int main(int count, char **arguments) {
  void *targets[] = {right, by_pointer, from_library(), 0, malloc(8), (char *)right + 1, (char *)from_archive() + 2, "text"};
  int (*volatile target)(int) = from_archive();
  target(0);
  target = targets[atoi(arguments[1])];
  return target(0);
}
#endif

// --- right_targets
// Each way to name a function gives one address, and each correct call passes.
// RUN: $ROOT/tests/cfi/build %s '-O2 -std=gnu17' UNIT PLAIN_UNIT && ./program
// RUN: $ROOT/tests/cfi/build %s '-O2 -std=gnu17 --clear-stack=both' UNIT PLAIN_UNIT && ./program
// RUN: $ROOT/tests/cfi/build %s '-O0 -std=gnu17 -static' UNIT PLAIN_UNIT && ./program
// RUN: $ROOT/tests/cfi/build %s '-O2 -std=gnu17 -fuse-ld=lld -ffunction-sections -Wl,--gc-sections,--icf=safe' UNIT PLAIN_UNIT && ./program
// RUN: $ROOT/tests/cfi/build %s '-O2 -std=gnu17 -fuse-ld=gold' UNIT PLAIN_UNIT && ./program
// RUN: $ROOT/tests/cfi/build %s '-O2 -std=gnu17 -fno-pic -no-pie -ffunction-sections -Wl,--gc-sections' UNIT PLAIN_UNIT && ./program
#include <assert.h>
#include <ctype.h>
#include <string.h>
typedef int (*unary)(int);
int twice(int), other_name(int), hook(int), untaken(int), chosen(int), in_assembly(int), empty();
unary taken_without_checks(int which);
#if UNIT
int twice(int x) { return 2 * x; }
int other_name(int) __attribute__((alias("twice")));
int untaken(int x) { return x + 1; }
int empty() { return 7; }
static int helper(int x) { return x + 100; }
static volatile unary kept = helper;
int hook(int x) { return kept(x); }
static unary choose(void) { return twice; }
int chosen(int) __attribute__((ifunc("choose")));
__asm__(".text; .globl in_assembly; in_assembly: lea 5(%rdi), %eax; ret");
#elif PLAIN_UNIT
unary taken_without_checks(int which) { return which ? untaken : twice; }
#else
// It comes first, and must still lose.
__attribute__((weak)) int hook(int x) { return -1; }
#define CALL(type, function, ...) ({ __typeof__(type) volatile pointer = function; pointer(__VA_ARGS__); })
int main(void) {
  unary volatile first = twice, second = other_name;
  assert(first == second && first == taken_without_checks(0));
  assert(hook(1) == 101 && CALL(unary, hook, 1) == 101);
  assert(CALL(unary, taken_without_checks(1), 1) == 2 && CALL(unary, chosen, 4) == 8 && CALL(unary, in_assembly, 1) == 6);
  assert(CALL(int (*)(), twice, 3) == 6 && CALL(int (*)(void), empty) == 7);
  assert(CALL(unary, toupper, 'a') == 'A' && CALL(&strlen, strlen, "ab") == 2);
}
#endif

// --- report_names_each_site_once
// RUN: $ROOT/tests/cfi/build %s '--cfi=report -O2 -g' && $ROOT/tests/cfi/try
// STDOUT: palisade: control-flow violation in apply, inlined into main at report_names_each_site_once.c:8: expected int (int), found count, of type int (unsigned int)
// STDOUT: palisade: control-flow violation in main at report_names_each_site_once.c:13: expected int (int), found count, of type int (unsigned int)
// STDOUT: status 4
static int calls;
static int count(unsigned unused) { return ++calls; }
static int (*volatile target)(int) = (int (*)(int))count;
static int apply(void) { return target(0); }
int main(void) {
#pragma nounroll
  while (calls < 3)
    apply();
  return target(0);
}

// --- a_test_that_was_moved_is_no_violation
// The optimiser takes the test out of the loop, to where the pointer may be null.
// RUN: for o in -O2 -O3; do $ROOT/tests/cfi/build %s $o && $ROOT/tests/cfi/try '' 1 2; done | uniq
// RUN: for o in -O2 -O3; do $ROOT/tests/cfi/build %s "$o --cfi=report" && $ROOT/tests/cfi/try '' 1 2; done | sed '1!d' && echo status 134 && $ROOT/tests/cfi/try 2 && echo status 134
// CHECK: violation in each: expected int (int), found wrong
// CHECK-NEXT: status 134
// CHECK-NEXT: violation in each: expected int (int), found wrong
// CHECK-NEXT: status 134
// CHECK-NOT: violation
#include <ctype.h>
__attribute__((noinline)) void each(char *text, int (*visit)(int)) {
  for (; *text; text++)
    if (*text > '0')
      *text = visit(*text);
}
long wrong(long x) { return x; }
int main(int count, char **arguments) {
  char zeros[] = "000";
  each(zeros, 0);
  each(arguments[1], arguments[1][0] == '1' ? toupper : (int (*)(int))wrong);
}

// --- strict_refuses_code_without_checks
// RUN: $ROOT/tests/cfi/build %s '--cfi=strict -O2' SHARED && $ROOT/tests/cfi/try
// STDOUT: palisade: control-flow violation in main: expected int (int), found toupper
// STDOUT: status 134
int same(int), toupper(int);
#if SHARED
int same(int x) { return x; }
#else
int (*volatile targets[])(int) = {same, toupper};
int main(void) { return targets[0](0) + targets[1](0); }
#endif

// --- ignore_list
// RUN: printf '# Old code.\r\nfun:old_*\r\n\r\ntype:char (*)\r\n' > list && $ROOT/tests/cfi/build %s '-O2 -MD --cfi-ignore list' && grep -ow list MAIN.d && $ROOT/tests/cfi/try && echo 'src:*.c' > list && $ROOT/tests/cfi/build %s '--cfi-ignore=list' && ./program
// STDOUT: list
// STDOUT: palisade: control-flow violation in main: expected short (), found nothing, of type void ()
// STDOUT: status 134
static void nothing(void) {}
void *volatile target = nothing;
static void old_style(void) { ((int (*)(void))target)(); }
__attribute__((no_sanitize("cfi"))) static void marked(void) { ((long (*)(void))target)(); }
int main(void) {
  old_style(), marked();
  ((char (*)(int))target)(0);
  ((short (*)(void))target)();
}

// --- a_bad_ignore_list
// RUN: printf 'fun:a\n[cfi-icall]\n' > list && palisade cc --cfi --cfi-ignore list %s
// STATUS: 2
// STDERR: list: error: line 2: a line must start with `fun:`, `src:`, `type:` or `#`

// --- an_unloaded_library_is_forgotten
// The second plug-in comes to lie where the first was, with a function of another type at the same address.
// RUN: $ROOT/tests/cfi/build %s -O2 PLUGIN1 PLUGIN2 && $ROOT/tests/cfi/try
// STDOUT: palisade: control-flow violation in main: expected int (int), found start, of type int (unsigned int)
// STDOUT: status 134
#if PLUGIN1
int start(int x) { return x; }
#elif PLUGIN2
int start(unsigned x) { return x; }
#else
#include <dlfcn.h>
int main(void) {
  for (volatile int round = 0; round < 3; round++) {
    void *plugin = dlopen(round < 2 ? "./PLUGIN1.so" : "./PLUGIN2.so", RTLD_NOW);
    ((int (*)(int))dlsym(plugin, "start"))(0);
    dlclose(plugin);
  }
}
#endif

// --- threads_share_the_slow_path
// RUN: $ROOT/tests/cfi/build %s -O2 && ./program
#include <ctype.h>
#include <errno.h>
#include <pthread.h>
int (*volatile targets[])(int) = {isalpha, isdigit, isspace, isupper, islower, ispunct, toupper, tolower};
static void *work(void *unused) {
  errno = 77;
  for (int i = 0; i < 20000; i++)
    targets[i % 8]('a');
  return (void *)(long)(errno != 77);
}
int main(void) {
  pthread_t threads[8];
  void *failed = 0;
  for (int i = 0; i < 8; i++)
    pthread_create(&threads[i], 0, work, 0);
  for (int i = 0; i < 8 && !failed; i++)
    pthread_join(threads[i], &failed);
  return failed != 0;
}

// --- links
// Only `palisade cc` links the object, with or without the option, and after a partial link too.
// RUN: palisade cc --cfi -O2 -c %s -o a.o && for linker in bfd lld; do ! clang-22 -fuse-ld=$linker -shared a.o 2>&1 | grep -om1 link_this_object_with_palisade_cc; done; palisade cc -r a.o -o b.o && palisade cc b.o -o program -Wl,--dependency-file=list && ! grep palisade- list && $ROOT/tests/cfi/try
// RUN: palisade cc --cfi -O2 -S %s -o a.s && palisade cc -c a.s && strip --strip-unneeded a.o && palisade cc a.o -o program && for i in 1 2; do echo link_this_object_with_palisade_cc; done && $ROOT/tests/cfi/try
// RUN: palisade cc --cfi -O2 -S -emit-llvm %s -o a.ll && palisade compile --cfi a.ll && palisade cc a.o -o program && for i in 1 2; do echo link_this_object_with_palisade_cc; done && $ROOT/tests/cfi/try
// STDOUT: link_this_object_with_palisade_cc
// STDOUT: link_this_object_with_palisade_cc
// STDOUT: palisade: control-flow violation in main: expected int (), found nothing, of type void ()
// STDOUT: status 134
static void nothing(void) {}
static void *volatile target = nothing;
int main(void) { return ((int (*)(void))target)(); }

// --- the_same_program_each_time
// RUN: palisade cc --cfi -O2 -g %s -o a -j1 && palisade cc --cfi -O2 -g %s -o b -j3 && cmp a b && readelf -SW a | grep -c 'palisade.bitsets.* 000000 00' && readelf -a a 2>&1 > /dev/null
// STDOUT: 1
int (*volatile target)(void);
int main(void) { return target(); }

// --- two_strong_definitions_still_clash
// RUN: palisade cc --cfi -c %s -o a.o && palisade cc --cfi -O2 -c %s -o b.o && ! palisade cc a.o b.o 2>&1 | cat
// CHECK: multiple definition of `main.cfi'
int main(void) { return 0; }

// --- ir_without_tests_is_refused
// RUN: clang-22 -S -emit-llvm %s -o a.ll && palisade compile --cfi a.ll 2>&1
// RUN: clang-22 -S -emit-llvm %s -o a.ll && palisade cc --cfi -c a.ll 2>&1
// STATUS: 3
// CHECK: @f makes an indirect call that cannot be checked: the front end wrote no type tests
void f(void (*g)(void)) { g(); }

// --- run_checks_calls
// RUN: palisade cc --cfi -O2 -S -emit-llvm %s -o a.ll && palisade run --cfi a.ll && palisade run --cfi=report a.ll wrong 2>&1
// CHECK: palisade: control-flow violation in main: expected int (int), found
#include <ctype.h>
static int right(int x) { return 0; }
static int wrong(void) { return 0; }
void *volatile targets[] = {toupper, right, wrong};
int main(int count, char **arguments) { return ((int (*)(int))targets[0])(0) + ((int (*)(int))targets[count])(0); }

// --- on_arm
// RUN: export RUNNER='qemu-arm -L /usr/arm-linux-gnueabihf'; for o in -O2 '-O0 -fuse-ld=lld'; do $ROOT/tests/cfi/build %s "--target=armv7-linux-gnueabihf $o" UNIT SHARED && $ROOT/tests/cfi/try 0 1 2 3 4 && palisade audit program | grep -A1 '^main'; done | sort | uniq -c
// CHECK: call checked int (int): 1 function, or code without checks
// CHECK: 2 palisade: control-flow violation in main: expected int (int), found in_library, of type void ()
// CHECK-NEXT: 2 palisade: control-flow violation in main: expected int (int), found wrong, of type void ()
// CHECK-NEXT: 4 status 134
int right(int), shared(int), toupper(int);
void wrong(void), in_library(void);
#if UNIT
int right(int x) { return x; }
void wrong(void) {}
#elif SHARED
int shared(int x) { return x; }
void in_library(void) {}
#else
void *volatile targets[] = {right, shared, toupper, wrong, in_library};
int main(int count, char **arguments) { return ((int (*)(int))targets[arguments[1][0] - '0'])(0) != 0; }
#endif

// --- compatible_types
// C lets these calls through, but not the last three.
// RUN: $ROOT/tests/cfi/build %s '-O2 -std=gnu17' UNIT && $ROOT/tests/cfi/try 0 1 2 3 | cut -d, -f1
// STDOUT: palisade: control-flow violation in main: expected int (void (*)(char*))
// STDOUT: status 134
// STDOUT: palisade: control-flow violation in main: expected int (int (*) [4])
// STDOUT: status 134
// STDOUT: palisade: control-flow violation in main: expected int (int)
// STDOUT: status 134
enum colour { RED };
int of_enum(enum colour), of_unsigned(unsigned), of_row(int (*)[3]), of_callback(void (*)(int)), of_old(void (*)());
enum colour red(void);
#if UNIT
int of_enum(enum colour colour) { return 0; }
int of_unsigned(unsigned number) { return 0; }
int of_row(int (*row)[3]) { return 0; }
int of_callback(void (*callback)(int)) { return 0; }
int of_old(void (*callback)()) { return 0; }
enum colour red(void) { return RED; }
#else
#define CALL(type, function, ...) ({ __typeof__(type) volatile pointer = (type)function; pointer(__VA_ARGS__); })
int main(int count, char **arguments) {
  switch (arguments[1][0]) {
  case '1': return CALL(int (*)(void (*)(char *)), of_callback, 0);
  case '2': return CALL(int (*)(int (*)[4]), of_row, 0);
  case '3': return CALL(int (*)(int), of_unsigned, 0);
  }
  return CALL(int (*)(unsigned), of_enum, 0) + CALL(int (*)(enum colour), of_unsigned, RED) + CALL(unsigned (*)(void), red) +
         CALL(int (*)(int (*)[]), of_row, 0) + CALL(int (*)(void (*)()), of_callback, 0) + CALL(int (*)(void (*)(int)), of_old, 0);
}
#endif

// --- an_ignore_list_leaves_other_sanitizers_on
// RUN: printf '\xef\xbb\xbffun:vendor\n' > list && palisade cc --cfi --cfi-ignore list -fsanitize=address -O2 -MD -S -emit-llvm %s -o a.ll && grep -c 'call.*asan_report' a.ll; grep -c 'call.*type.test' a.ll; ! grep palisade- a.d
// STDOUT: 1
// STDOUT: 0
int vendor(int *numbers, int (*f)(int)) { return f(numbers[100]); }

// --- the_slow_path_leaves_no_secrets
// RUN: for o in --clear-stack=exit -DANNOTATED; do $ROOT/tests/cfi/build %s "-O2 $o" PLAIN_UNIT && ./program || exit; done
#include <stdint.h>
#include <stdlib.h>
uint64_t work(const volatile uint64_t *key, int (*f)(int));
#if PLAIN_UNIT
volatile uint64_t key = 0x1122334455667788;
int leaf(int x) { return x; }
int main(void) {
  work(&key, leaf);
  volatile uint64_t *top;
  __asm__ volatile("mov %%rsp, %0" : "=r"(top));
  int found = 0;
  for (int i = 1; i < 2000; i++)
    found += top[-i] == key;
  return found;
}
#else
#if ANNOTATED
__attribute__((annotate("clear-stack=exit"), noinline))
#endif
uint64_t work(const volatile uint64_t *key, int (*f)(int)) {
  uint64_t a = *key, b = *key, c = *key, d = *key, e = *key, g = *key, h = *key;
  __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(g), "+r"(h));
  return f(1) + (a ^ b) + (c ^ d) + (e ^ g) + (h & 1);
}
#endif

// --- branch_protection_is_kept
// With one unit that lacks it, the program has narrow entries, and still needs no slow path for its own functions.
// RUN: show() { ./program && readelf -n program | grep -o 'IBT, SHSTK'; objdump -d program | grep -A1 '<two>:' | grep -o 'endbr64\|jmp'; palisade audit --json program | grep -m1 inline_targets; }; palisade cc --cfi -O2 -fcf-protection -c %s -o a.o && for o in -fcf-protection -O2; do palisade cc --cfi $o -DUNIT -c %s -o b.o && palisade cc -nostartfiles a.o b.o -o program && show; done
// CHECK: IBT, SHSTK
// CHECK-NEXT: endbr64
// CHECK-NEXT: "inline_targets": 2
// CHECK-NEXT: jmp
// CHECK-NEXT: "inline_targets": 2
#if UNIT
int two(int x) { return 0; }
#else
int two(int);
void _exit(int);
static int one(int x) { return 0; }
int (*volatile targets[])(int) = {one, two};
void _start(void) { _exit(targets[1](0)); }
#endif

// --- a_function_may_need_its_own_address
// RUN: echo 'V1 { global: *; };' > versions && $ROOT/tests/cfi/build %s '-O2 -Wl,--version-script=versions' SHARED && ./program
#include <assert.h>
#include <stdint.h>
typedef int (*unary)(int);
int versioned(int), apply(unary);
unary from_library(void);
#if SHARED
int newest(int x) { return x; }
__asm__(".symver newest, versioned@@V1");
unary from_library(void) { return newest; }
int apply(unary f) { return f(1) + 1; }
#else
__attribute__((aligned(256))) int aligned(int x) { return x; }
__attribute__((section("own"))) int placed(int x) { return x; }
extern char __start_own[];
volatile unary pointers[] = {aligned, placed, versioned};
int main(void) {
  assert((uintptr_t)pointers[0] % 256 == 0 && (char *)pointers[1] == __start_own && pointers[2] == from_library());
  return pointers[0](0) + pointers[1](0) + pointers[2](0) + apply(pointers[2]) - 2;
}
#endif
