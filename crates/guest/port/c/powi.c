// Powers with an integer exponent, by squaring.

#define POWER(Float, mode)                                                                                             \
    Float __powi##mode##2(Float base, int exponent) {                                                                  \
        Float power = 1;                                                                                               \
        for (int rest = exponent;; base *= base) {                                                                     \
            if (rest % 2)                                                                                              \
                power *= base;                                                                                         \
            if (!(rest /= 2))                                                                                          \
                return exponent < 0 ? 1 / power : power;                                                               \
        }                                                                                                              \
    }

POWER(float, sf)
POWER(double, df)
#ifdef __x86_64__
POWER(long double, xf)
POWER(__float128, tf)
#endif
