// The entry of a library, which runs the constructors and returns to the host.

#include "libc.h"
#include "note.h"

MODULE_NOTE(LIBRARY);

hidden void __libc_start_init(void);

hidden void __palisade_start_library(long *block) {
    char **arguments = (char **)(block + 1);
    __init_libc(arguments + block[0] + 1, arguments[0]);
    __libc_start_init();
}
