// Products and quotients of complex numbers. An infinity stays one, even if a part of it is NaN (C17, G.5.1).

#include <math.h>

#pragma STDC FP_CONTRACT OFF

// The direction of a part of an infinity, and a part that is multiplied by one.
#define UNIT(f, x) copysign##f(isinf(x) ? 1 : 0, x)
#define NUMBER(f, x) (isnan(x) ? copysign##f(0, x) : x)

#define COMPLEX(Float, f, mode)                                                                                        \
    Float _Complex __mul##mode##3(Float a, Float b, Float c, Float d) {                                                \
        Float real = a * c - b * d, imaginary = a * d + b * c;                                                         \
        int left = isinf(a) || isinf(b), right = isinf(c) || isinf(d);                                                 \
        int overflows = isinf(a * c) || isinf(b * d) || isinf(a * d) || isinf(b * c);                                  \
        if (!isnan(real) || !isnan(imaginary) || !(left || right || overflows))                                        \
            return __builtin_complex(real, imaginary);                                                                 \
        a = left ? UNIT(f, a) : NUMBER(f, a), b = left ? UNIT(f, b) : NUMBER(f, b);                                    \
        c = right ? UNIT(f, c) : NUMBER(f, c), d = right ? UNIT(f, d) : NUMBER(f, d);                                  \
        return __builtin_complex(INFINITY * (a * c - b * d), INFINITY * (a * d + b * c));                              \
    }                                                                                                                  \
                                                                                                                       \
    /* The divisor is scaled to about 1, so that its square neither overflows nor vanishes. */                         \
    Float _Complex __div##mode##3(Float a, Float b, Float c, Float d) {                                                \
        Float larger = fmax##f(fabs##f(c), fabs##f(d));                                                                \
        int scale = isfinite(larger) && larger != 0 ? -ilogb##f(larger) : 0;                                           \
        c = scalbn##f(c, scale), d = scalbn##f(d, scale);                                                              \
        Float norm = c * c + d * d, factor;                                                                            \
        Float real = scalbn##f((a * c + b * d) / norm, scale), imaginary = scalbn##f((b * c - a * d) / norm, scale);   \
        if (!isnan(real) || !isnan(imaginary))                                                                         \
            return __builtin_complex(real, imaginary);                                                                 \
        if (norm == 0)                                                                                                 \
            return __builtin_complex(copysign##f(INFINITY, c) * a, copysign##f(INFINITY, c) * b);                      \
        if ((isinf(a) || isinf(b)) && isfinite(c) && isfinite(d))                                                      \
            a = UNIT(f, a), b = UNIT(f, b), factor = INFINITY;                                                         \
        else if (isinf(larger) && isfinite(a) && isfinite(b))                                                          \
            c = UNIT(f, c), d = UNIT(f, d), factor = 0;                                                                \
        else                                                                                                           \
            return __builtin_complex(real, imaginary);                                                                 \
        return __builtin_complex(factor * (a * c + b * d), factor * (b * c - a * d));                                  \
    }

COMPLEX(float, f, sc)
COMPLEX(double, , dc)
#ifdef __x86_64__
COMPLEX(long double, l, xc)
#endif
