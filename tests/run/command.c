// --- arguments_and_environment
// RUN: clang-22 -S -emit-llvm %s -o in.ll && COLOUR=grün palisade run -j2 in.ll --help -- '' -j1
#include <stdio.h>
#include <stdlib.h>
extern char **environ;
int main(int argc, char **argv, char **envp) {
  while (*argv) printf("[%s]", *argv++);
  printf(" %d %s %d\n", argc, getenv("COLOUR"), envp == environ);
}
// STDOUT: [in.ll][--help][--][][-j1] 5 grün 1

// --- time_limit
// RUN: run --time-limit 0.1
// RUN: run --time-limit 0.1 --lazy
// STATUS: 124
#include <unistd.h>
int main(void) {
  for (;;) pause();
}
// STDERR: palisade: the program was stopped at its time limit of 0.1 s

// --- memory_limit
// RUN: run --memory-limit 64
// RUN: run --memory-limit 64 --lazy
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  void *volatile within = malloc(48 << 20), *volatile beyond = malloc(32 << 20);
  printf("%d %d\n", within != 0, beyond != 0);
}
// STDOUT: 1 0

// --- no_page_is_writable_and_executable
// RUN: run
// RUN: run --lazy
#include <stdio.h>
const int constant = 1;
int *const relocated = (int *)&constant;
int variable = 1;
static void show(const void *address) {
  FILE *maps = fopen("/proc/self/maps", "r");
  void *start, *end;
  char access[5];
  while (fscanf(maps, "%p-%p %4s%*[^\n]", &start, &end, access) == 3)
    if (start <= address && address < end) puts(access);
}
int main(void) { show(main), show(&constant), show(&relocated), show(&variable); }
// STDOUT: r-xp
// STDOUT: r--p
// STDOUT: r--p
// STDOUT: rw-p

// --- closed_pipe_kills_the_program
// RUN: clang-22 -S -emit-llvm %s -o in.ll && palisade run in.ll | head -1
// STATUS: 141
#include <stdio.h>
int main(void) {
  while (puts("y") >= 0) {}
}
// STDOUT: y

// --- extra_library
// RUN: clang-22 -DLIBRARY -shared %s -o extra.so && clang-22 -S -emit-llvm %s -o in.ll && palisade run --load ./extra.so in.ll
// STATUS: 9
#ifdef LIBRARY
int nine = 9;
#else
extern int nine;
int main(void) { return nine; }
#endif

// --- undefined_symbol
// RUN: run
// STATUS: 125
int nowhere(void);
int main(void) { return nowhere(); }
// STDERR: module.ll: error: @nowhere is defined neither in the program nor in a library

// --- no_main
// RUN: run
// STATUS: 125
int other(void) { return 0; }
// STDERR: module.ll: error: the program does not define @main

// --- missing_file
// RUN: palisade run absent.ll
// STATUS: 125
// STDERR: absent.ll: error: cannot read: No such file or directory (os error 2)
