// A frame larger than the guard page has to touch that page before anything below it.
// RUN: $ROOT/tests/programs/check whole %s -fstack-clash-protection
// STDOUT: ok
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "check.h"

enum { PAGE = 4096, BELOW = 4 << 20, STACK = 64 << 10 };

static sigjmp_buf recovery;
static char *volatile fault_address, *stack_bottom;

static void on_fault(int, siginfo_t *info, void *) {
    fault_address = info->si_addr;
    siglongjmp(recovery, 1);
}

// Writes only the far end of each frame, and stops once it is past the guard.
#define FRAME(name, declaration)                       \
    NOINLINE static void name(void) {                  \
        declaration;                                   \
        volatile char *lowest = OPAQUE(&buffer[0]);    \
        *lowest = 1;                                   \
        if (lowest > stack_bottom) name();             \
        *lowest = 2;                                   \
    }

FRAME(over_one_page, char buffer[PAGE + 900])
FRAME(three_pages, char buffer[3 * PAGE])
FRAME(ten_pages, char buffer[10 * PAGE + 40])
FRAME(one_mebibyte, char buffer[1 << 20])
FRAME(over_aligned, alignas(256) char buffer[5 * PAGE])
FRAME(variable_length, char buffer[OPAQUE(7 * PAGE + 8)])
FRAME(allocated, char *buffer = __builtin_alloca(OPAQUE(300000)))

static void overflow(void (*frame)(void), size_t stack_size) {
    static ucontext_t outer, inner;
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = stack_bottom, .ss_size = stack_size};
    inner.uc_link = &outer;
    makecontext(&inner, frame, 0);
    fault_address = NULL;
    if (!sigsetjmp(recovery, 1)) swapcontext(&outer, &inner);
    CHECK(fault_address >= stack_bottom - PAGE && fault_address < stack_bottom);
}

int main(void) {
    static char signal_stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
    char *area = mmap(NULL, BELOW + PAGE + STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(area != MAP_FAILED && mprotect(area + BELOW, PAGE, PROT_NONE) == 0);
    stack_bottom = area + BELOW + PAGE;

    void (*frames[])(void) = {over_one_page, three_pages, ten_pages, one_mebibyte, over_aligned, variable_length,
                              allocated};
    for (int i = 0; i < COUNT(frames); i++)
        for (size_t size = STACK / 2; size <= STACK; size += 1040) overflow(frames[i], size);
    for (int i = 0; i < BELOW; i++) CHECK(area[i] == 0);
    return passed();
}
