// Ways of linking objects that have checks.

// --- each_spelling_of_the_output
// RUN: palisade cc --cfi -O2 -c %s -o a.o && echo mine > a.out && for o in -Wl,-oprogram -Wl,--output=program '-Wl,--output=other,-o,program' '-Xlinker -oprogram'; do rm -f program; palisade cc a.o $o && $ROOT/tests/cfi/try; done | uniq -c | grep -c '^ *1 ' && ! palisade cc a.o -Wl,-oprogram -lmissing 2> /dev/null && cat a.out && ls
// CHECK: 8
// CHECK-NEXT: mine
// CHECK-NOT: program
static void nothing(void) {}
static void *volatile target = nothing;
int main(void) { return ((int (*)(void))target)(); }

// --- an_unsealed_program_allows_no_more
// The linker here keeps a copy of its output.
// RUN: printf '#!/bin/sh\nld.bfd "$@" && { [ ! -e sealed ] || cp sealed program; }' > ld.keep && chmod +x ld.keep && palisade cc --cfi -O2 --ld-path=$PWD/ld.keep %s -o sealed && $ROOT/tests/cfi/try && palisade audit program | grep -A2 '^main'
// CHECK: control-flow violation in main: expected int ()
// CHECK-NEXT: status 134
// CHECK: unchecked
static void nothing(void) {}
static void *volatile target = nothing;
int main(void) { return ((int (*)(void))target)(); }

// --- bitcode_at_the_link
// RUN: palisade cc --cfi -O2 -c -emit-llvm %s -o a.o && palisade cc a.o -o program && $ROOT/tests/cfi/try && clang-22 -O2 -c -emit-llvm %s -o b.o && palisade cc --cfi b.o 2>&1
// STDOUT: palisade: control-flow violation in main: expected int (), found nothing, of type void ()
// STDOUT: status 134
// STDOUT: b.o: warning: the indirect calls in @main and elsewhere stay unchecked: the front end wrote no type tests
static void nothing(void) {}
static void *volatile target = nothing;
int main(void) { return ((int (*)(void))target)(); }

// --- a_script_names_the_object
// RUN: palisade cc --cfi -O2 -c %s -o a.o && echo 'INPUT(a.o)' > script && palisade cc script -o program && $ROOT/tests/cfi/try
// CHECK: control-flow violation in main
static void nothing(void) {}
static void *volatile target = nothing;
int main(void) { return ((int (*)(void))target)(); }

// --- equal_objects_keep_their_own_locals
// RUN: palisade cc --cfi -O2 -c %s -o a.o && cp a.o b.o && ar q both.a a.o b.o 2> /dev/null && echo 'int main(void) {}' > main.c && palisade cc main.c a.o b.o -Wl,--whole-archive both.a -Wl,--no-whole-archive && ./a.out
// STDOUT: 1 1 1 1 end
#include <stdio.h>
__attribute__((weak)) int ended;
static int calls;
static void count(void) { printf("%d ", ++calls); }
static void (*volatile target)(void) = count;
__attribute__((constructor)) static void start(void) { target(); }
__attribute__((destructor)) static void end(void) { ended++ || puts("end"); }

// --- several_definitions
// Among objects with checks the first wins. Beside one without, the link is refused.
// RUN: for n in 1 2; do palisade cc --cfi -DN=$n -c %s -o $n.o; done && clang-22 -DN=3 -c %s -o 3.o && palisade cc --cfi %s 1.o 2.o -Wl,-z,muldefs; ./a.out; echo $?; palisade cc --cfi %s 1.o 3.o -Wl,--allow-multiple-definition 2>&1
// STATUS: 3
// STDOUT: 1
// STDOUT: palisade: error: choose is defined both with and without checks, which is not supported with --allow-multiple-definition
int choose(void);
#if N
int choose(void) { return N; }
#else
int (*volatile target)(void) = choose;
int main(void) { return target(); }
#endif

// --- symbols_that_were_made_local
// RUN: palisade cc --cfi -c %s -o a.o && objcopy --localize-hidden a.o && palisade cc a.o 2>&1
// STATUS: 3
// CHECK: a.o: the symbol main.cfi was made local
int main(void) { return 0; }

// --- the_sandbox_is_refused
// RUN: palisade cc --cfi --sandbox %s 2>&1
// RUN: palisade compile --cfi --sandbox /dev/null 2>&1
// STATUS: 3
// CHECK: control-flow integrity is not supported in the sandbox: its jump tables
