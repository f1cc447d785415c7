// The entry of a program. `block` holds the count of arguments, the arguments and the environment.

#include "note.h"
#include <features.h>

MODULE_NOTE(PROGRAM);

int main(int, char **, char **);
int __libc_start_main(int (*)(int, char **, char **), int, char **, void (*)(), void (*)(), void (*)());

hidden void __palisade_start_program(long *block) {
    __libc_start_main(main, block[0], (char **)(block + 1), 0, 0, 0);
}
