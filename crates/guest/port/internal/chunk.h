// The widest unit that the target moves well, and accesses at any alignment.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __x86_64__
typedef char Chunk __attribute__((vector_size(16)));
#define REPEATED(byte) ((Chunk){0} + (char)(byte))
#else
typedef uint32_t Chunk;
#define REPEATED(byte) (0x01010101u * (unsigned char)(byte))
#endif

#define CHUNK sizeof(Chunk)
#define AT(Type, address) (((struct __attribute__((packed, may_alias)) { Type value; } *)(address))->value)

#ifdef __x86_64__
// A bit for each byte of a comparison that holds.
#define WHERE(comparison) ((unsigned)__builtin_ia32_pmovmskb128(comparison))

// Whether a chunk may be read here, if its first byte may.
#define FITS_PAGE(address) ((uintptr_t)(address) % 4096 <= 4096 - CHUNK)
#endif
