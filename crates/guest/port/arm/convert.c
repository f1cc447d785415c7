// The conversions between numbers that have no instruction. Those of the Run-time ABI take and return floating-point
// values in integer registers, so they are declared with integers.

#include "soft_float.h"

#define INTEGERS(mode, letter, Integer)                                                                                \
    Float_##mode __floatdi##mode(int64_t x) { return to_##mode(from_signed(x)); }                                      \
    Float_##mode __floatundi##mode(uint64_t x) { return to_##mode(from_unsigned(x)); }                                 \
    int64_t __fix##mode##di(Float_##mode x) { return to_integer(from_##mode(x), true); }                               \
    uint64_t __fixuns##mode##di(Float_##mode x) { return to_integer(from_##mode(x), false); }                          \
    Integer __aeabi_l2##letter(int64_t x) { return pack(from_signed(x), FORMAT_##mode); }                              \
    Integer __aeabi_ul2##letter(uint64_t x) { return pack(from_unsigned(x), FORMAT_##mode); }                          \
    int64_t __aeabi_##letter##2lz(Integer x) { return to_integer(unpack(x, FORMAT_##mode), true); }                    \
    uint64_t __aeabi_##letter##2ulz(Integer x) { return to_integer(unpack(x, FORMAT_##mode), false); }

INTEGERS(sf, f, uint32_t)
INTEGERS(df, d, uint64_t)

uint32_t __aeabi_h2f(uint32_t x) { return pack(unpack(x & 0xffff, FORMAT_hf), FORMAT_sf); }
uint32_t __aeabi_f2h(uint32_t x) { return pack(unpack(x, FORMAT_sf), FORMAT_hf); }
uint32_t __aeabi_d2h(uint64_t x) { return pack(unpack(x, FORMAT_df), FORMAT_hf); }
uint32_t __gnu_h2f_ieee(uint32_t) __attribute__((alias("__aeabi_h2f")));
uint32_t __gnu_f2h_ieee(uint32_t) __attribute__((alias("__aeabi_f2h")));
uint32_t __gnu_d2h_ieee(uint64_t) __attribute__((alias("__aeabi_d2h")));
