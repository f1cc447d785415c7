// What `__builtin_cpu_supports` reads. It knows the features of the first word that sandboxed code may use.

#include <cpuid.h>

struct {
    unsigned vendor, type, subtype, features;
} __cpu_model;
unsigned __cpu_features2[3];

enum { ECX_1, EDX_1, EBX_7 };

static const struct {
    unsigned char number, word, needs_avx;
    unsigned bit;
} FEATURES[] = {
    {0, EDX_1, 0, bit_CMOV},   {2, ECX_1, 0, bit_POPCNT}, {3, EDX_1, 0, bit_SSE},     {4, EDX_1, 0, bit_SSE2},
    {5, ECX_1, 0, bit_SSE3},   {6, ECX_1, 0, bit_SSSE3},  {7, ECX_1, 0, bit_SSE4_1},  {8, ECX_1, 0, bit_SSE4_2},
    {9, ECX_1, 1, bit_AVX},    {10, EBX_7, 1, bit_AVX2},  {14, ECX_1, 1, bit_FMA},    {16, EBX_7, 0, bit_BMI},
    {17, EBX_7, 0, bit_BMI2},  {18, ECX_1, 0, bit_AES},   {19, ECX_1, 0, bit_PCLMUL},
};

// The operating system must save both halves of the vector registers.
__attribute__((target("xsave"))) static int saves_vectors(void) { return (__builtin_ia32_xgetbv(0) & 6) == 6; }

__attribute__((constructor(101))) void __cpu_indicator_init(void) {
    unsigned words[3] = {0}, unused;
    __get_cpuid(1, &unused, &unused, &words[ECX_1], &words[EDX_1]);
    __get_cpuid_count(7, 0, &unused, &words[EBX_7], &unused, &unused);
    int has_avx = words[ECX_1] & bit_OSXSAVE && saves_vectors();
    for (unsigned i = 0; i < sizeof FEATURES / sizeof *FEATURES; i++)
        if (words[FEATURES[i].word] & FEATURES[i].bit && has_avx >= FEATURES[i].needs_avx)
            __cpu_model.features |= 1u << FEATURES[i].number;
}
