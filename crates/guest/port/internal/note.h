// The note that makes an ELF file a sandbox module.
#pragma once

#include <stdint.h>

enum { ABI_VERSION = 1, PROGRAM = 0, LIBRARY = 1 };

#define MODULE_NOTE(kind)                                                                                              \
    __attribute__((section(".note.palisade"), aligned(4), used)) static const struct {                                 \
        uint32_t name_size, description_size, type;                                                                    \
        char name[12];                                                                                                 \
        uint32_t description[2];                                                                                       \
    } note = {sizeof "Palisade", 8, 1, "Palisade", {ABI_VERSION, kind}}
