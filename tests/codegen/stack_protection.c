// --- guard_catches_an_overrun
// FLAGS: -fstack-protector-strong
#include <stdio.h>
#include <stdlib.h>

void __stack_chk_fail(void) {
  puts("smashed");
  exit(0);
}

__attribute__((noinline)) void fill(volatile char *bytes, int len) {
  while (len--) *bytes++ = 'x';
}

__attribute__((noinline)) int victim(int len) {
  char buffer[24];
  fill(buffer, len);
  return buffer[3];
}

int main(void) {
  printf("%c\n", victim(24));
  victim(64);
  puts("unnoticed");
}
// STDOUT: x
// STDOUT: smashed

// --- guard_is_checked_before_a_tail_call
// FLAGS: -fstack-protector-all
#include <stdio.h>
#include <stdlib.h>

void __stack_chk_fail(void) {
  puts("smashed");
  exit(0);
}

__attribute__((noinline)) void fill(volatile char *bytes, int len) {
  while (len--) *bytes++ = 'x';
}

__attribute__((noinline)) int next(int len) { return printf("reached with %d\n", len); }

__attribute__((noinline)) int victim(int len) {
  {
    char buffer[24];
    fill(buffer, len);
  }
  __attribute__((musttail)) return next(len);
}

int main(void) {
  victim(24);
  victim(64);
}
// STDOUT: reached with 24
// STDOUT: smashed

// --- probes_do_not_skip_the_guard_page
// FLAGS: -fstack-clash-protection
// The memory below the guard page is writable, so a frame that stepped over it would go unnoticed.
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { PAGE = 4096, BELOW = 64 * PAGE, STACK = 2 * PAGE };
static char *guard, handler_stack[1 << 16];
static sigjmp_buf recovery;
static volatile int size = 20 * PAGE;

__attribute__((noinline)) void touch(volatile char *bytes) { *bytes = 1; }
static void few_pages(void) {
  char bytes[4 * PAGE];
  touch(bytes);
}
static void many_pages(void) {
  char bytes[40 * PAGE];
  touch(bytes);
}
static void variable(void) {
  char bytes[size];
  touch(bytes);
}

static void on_fault(int signal, siginfo_t *info, void *context) {
  siglongjmp(recovery, (size_t)((char *)info->si_addr - guard) < PAGE ? 1 : 2);
}

static void try(void (*function)(void)) {
  static ucontext_t outer, inner;
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = guard + PAGE, .ss_size = STACK};
  inner.uc_link = &outer;
  makecontext(&inner, function, 0);
  switch (sigsetjmp(recovery, 1)) {
  case 0: swapcontext(&outer, &inner), puts("skipped"); break;
  case 1: puts("stopped"); break;
  default: puts("strayed");
  }
}

int main(void) {
  guard = (char *)mmap(0, BELOW + PAGE + STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + BELOW;
  mprotect(guard, PAGE, PROT_NONE);
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, 0);
  try(few_pages), try(many_pages), try(variable);
}
// STDOUT: stopped
// STDOUT: stopped
// STDOUT: stopped
