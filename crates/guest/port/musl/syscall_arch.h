// A system call is an ordinary call of a trampoline, which has a fixed address.

#define SYSCALL_TRAMPOLINE ((long (*)(long, const long *))0x10020)

#ifdef __arm__
// A 64-bit argument takes two words, and those that start at an even one are preceded by padding.
#define __SYSCALL_LL_E(x) (long)(x), (long)((unsigned long long)(x) >> 32)
#define __SYSCALL_LL_O(x) 0, __SYSCALL_LL_E(x)
#define SYSCALL_FADVISE_6_ARG
#else
#define __SYSCALL_LL_E(x) (x)
#define __SYSCALL_LL_O(x) (x)
#endif

static inline long __syscall6(long n, long a, long b, long c, long d, long e, long f) {
    const long arguments[6] = {a, b, c, d, e, f};
    return SYSCALL_TRAMPOLINE(n, arguments);
}

static inline long __syscall5(long n, long a, long b, long c, long d, long e) { return __syscall6(n, a, b, c, d, e, 0); }
static inline long __syscall4(long n, long a, long b, long c, long d) { return __syscall5(n, a, b, c, d, 0); }
static inline long __syscall3(long n, long a, long b, long c) { return __syscall4(n, a, b, c, 0); }
static inline long __syscall2(long n, long a, long b) { return __syscall3(n, a, b, 0); }
static inline long __syscall1(long n, long a) { return __syscall2(n, a, 0); }
static inline long __syscall0(long n) { return __syscall1(n, 0); }
