// A module has one thread and no signals, so plain accesses are atomic.

#define a_cas a_cas
static inline int a_cas(volatile int *place, int expected, int desired) {
    int old = *place;
    if (old == expected)
        *place = desired;
    return old;
}

#define a_cas_p a_cas_p
static inline void *a_cas_p(volatile void *place, void *expected, void *desired) {
    void *volatile *pointer = place, *old = *pointer;
    if (old == expected)
        *pointer = desired;
    return old;
}

#define a_barrier() __atomic_signal_fence(__ATOMIC_SEQ_CST)
#define a_crash() __builtin_trap()
#define a_ctz_32(x) __builtin_ctz(x)
#define a_ctz_64(x) __builtin_ctzll(x)
#define a_clz_32(x) __builtin_clz(x)
#define a_clz_64(x) __builtin_clzll(x)
