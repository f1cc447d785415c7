// There is one thread, so its pointer is a variable. Code for x86-64 reads it in place of `fs:0`.

extern hidden uintptr_t __palisade_thread_pointer;

static inline uintptr_t __get_tp(void) { return __palisade_thread_pointer; }

#ifdef __arm__
#define TLS_ABOVE_TP
#define GAP_ABOVE_TP 8
#endif
