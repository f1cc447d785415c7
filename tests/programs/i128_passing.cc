// A 128-bit integer goes wholly in registers or wholly in an aligned stack slot, and leaves a spare register free.
// RUN: $ROOT/tests/programs/check halves %s
// STDOUT: ok
#include "passing.h"

static void exercise() {
    check_passing<__int128, unsigned __int128, Array<__int128, 1>, Pair<char, __int128>, _BitInt(128), _BitInt(256)>();
}
