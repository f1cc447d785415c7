// Fixed-point products and quotients round down, and saturate at both ends.
// FLAGS: -ffixed-point
#include <stdio.h>

static int bits(_Accum value) {
    int result;
    __builtin_memcpy(&result, &value, sizeof result);
    return result;
}

int main(void) {
    volatile _Accum a = -1.0k, b = 3.0k, tiny = 0x1p-15k;
    volatile _Sat _Accum large = 40000.0k, quarter = 0.25k;
    volatile _Sat unsigned _Accum most = 60000.0uk;
    printf("%d %d %d\n", bits(a * b), bits(a / b), bits(a * tiny / b));
    printf("%d %d %d\n", bits(large * large), bits(-large / quarter), (int)(most * most));
}
// STDOUT: -98304 -10923 -1
// STDOUT: 2147483647 -2147483648 65535
