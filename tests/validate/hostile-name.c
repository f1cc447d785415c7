// The time to demangle this name grows exponentially with its length.
// RUN: palisade cc --sandbox %s -o program && palisade run program 2>&1
// STATUS: 126
// CHECK: _Z1fIXnwnw
#define TEN "nwnwnwnwnwnwnwnwnwnw"
void stop(void) __asm__("_Z1fIX" TEN TEN TEN TEN);
void stop(void) { __builtin_trap(); }
int main(void) { stop(); }
