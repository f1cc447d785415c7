// What a case defines and what it may call.
#pragma once
#include <stdint.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))
#define WORDS 16

#ifdef __cplusplus
extern "C" {
#endif

// In an exit case, `in` is the key, and no branch or size may depend on it.
void run_case(const uint32_t in[WORDS], uint32_t out[WORDS]);

// Does nothing, but the optimiser must keep the object in memory.
void escape(const void *object);
// Acts like a library call: leaves the pattern on the dead stack and in the scratch registers.
void soil(void);
// Records the live stack, then soils.
void snapshot(void);

#ifdef __cplusplus
}
#endif

static inline uint32_t rotate(uint32_t word, int by) { return word << by | word >> (32 - by); }
