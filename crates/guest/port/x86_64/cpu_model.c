// What `__builtin_cpu_supports` reads. It has only the features whose instructions sandboxed code may use.

#include <cpuid.h>

struct {
    unsigned vendor, type, subtype, features;
} __cpu_model;
unsigned __cpu_features2[3];

enum { ECX_1, EDX_1, EBX_7, ECX_7, ECX_EXTENDED, EDX_EXTENDED, WORDS };
// The numbers of the bits for the psABI's levels.
enum { BASELINE = 95, LEVEL_2, LEVEL_3 };

static const struct {
    // `level` is the first that needs it.
    unsigned char number, word, needs_avx, level;
    unsigned bit;
} FEATURES[] = {
    {0, EDX_1, 0, BASELINE, bit_CMOV},
    {2, ECX_1, 0, LEVEL_2, bit_POPCNT},
    {3, EDX_1, 0, BASELINE, bit_SSE},
    {4, EDX_1, 0, BASELINE, bit_SSE2},
    {5, ECX_1, 0, LEVEL_2, bit_SSE3},
    {6, ECX_1, 0, LEVEL_2, bit_SSSE3},
    {7, ECX_1, 0, LEVEL_2, bit_SSE4_1},
    {8, ECX_1, 0, LEVEL_2, bit_SSE4_2},
    {9, ECX_1, 1, LEVEL_3, bit_AVX},
    {10, EBX_7, 1, LEVEL_3, bit_AVX2},
    {14, ECX_1, 1, LEVEL_3, bit_FMA},
    {16, EBX_7, 0, LEVEL_3, bit_BMI},
    {17, EBX_7, 0, LEVEL_3, bit_BMI2},
    {18, ECX_1, 0, 0, bit_AES},
    {19, ECX_1, 0, 0, bit_PCLMUL},
    {33, ECX_7, 1, 0, bit_VPCLMULQDQ},
    {40, EBX_7, 0, 0, bit_ADX},
    {46, ECX_1, 0, LEVEL_2, bit_CMPXCHG16B},
    {49, ECX_1, 1, LEVEL_3, bit_F16C},
    {54, ECX_EXTENDED, 0, LEVEL_2, bit_LAHF_LM},
    {55, EDX_EXTENDED, 0, BASELINE, bit_LM},
    {57, ECX_EXTENDED, 0, LEVEL_3, bit_LZCNT},
    {58, ECX_1, 0, LEVEL_3, bit_MOVBE},
    {66, ECX_EXTENDED, 0, 0, bit_PRFCHW},
    {69, ECX_1, 0, 0, bit_RDRND},
    {70, EBX_7, 0, 0, bit_RDSEED},
    {74, EBX_7, 0, 0, bit_SHA},
    {78, ECX_7, 1, 0, bit_VAES},
};

// The operating system must save both halves of the vector registers.
__attribute__((target("xsave"))) static int saves_vectors(void) { return (__builtin_ia32_xgetbv(0) & 6) == 6; }

static void set(unsigned number) {
    *(number < 32 ? &__cpu_model.features : &__cpu_features2[number / 32 - 1]) |= 1u << number % 32;
}

__attribute__((constructor(101))) void __cpu_indicator_init(void) {
    unsigned words[WORDS] = {0}, unused, best_level = LEVEL_3;
    __get_cpuid(1, &unused, &unused, &words[ECX_1], &words[EDX_1]);
    __get_cpuid_count(7, 0, &unused, &words[EBX_7], &words[ECX_7], &unused);
    __get_cpuid(0x80000001, &unused, &unused, &words[ECX_EXTENDED], &words[EDX_EXTENDED]);
    int has_avx = words[ECX_1] & bit_OSXSAVE && saves_vectors();
    for (unsigned i = 0; i < sizeof FEATURES / sizeof *FEATURES; i++)
        if (words[FEATURES[i].word] & FEATURES[i].bit && has_avx >= FEATURES[i].needs_avx) set(FEATURES[i].number);
        else if (FEATURES[i].level && FEATURES[i].level <= best_level) best_level = FEATURES[i].level - 1;
    for (unsigned level = BASELINE; level <= best_level; level++) set(level);
}
