// Every intrinsic gets the same scrambled operands from Palisade and from LLVM, and must give the same bits.
// A group whose extension this processor lacks is compiled but not run.
// RUN: for flags in -O0 -O2 '-O2 -mavx2'; do clang-22 $flags -emit-llvm -c %s -o in.bc && palisade compile --verify-each in.bc -o ours.o && clang-22 ours.o -o ours && clang-22 in.bc -o theirs && ./ours >ours.txt && ./theirs | diff - ours.txt && grep -c '^_mm_min_ps' ours.txt; done
// STDOUT: 12
// STDOUT: 12
// STDOUT: 12
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <x86intrin.h>

typedef union {
    __m128i i; __m128 s; __m128d d;
    __m256i I; __m256 S; __m256d D;
    uint64_t q[4]; uint32_t w[8]; float f[8]; double g[4];
} Value;

static Value a, b, c, small, small_wide, out;
static long long table[64];

[[gnu::noinline]] static void show(const char *name, const void *bytes, size_t size) {
    printf("%s ", name);
    for (size_t i = 0; i < size; i++) printf("%02x", ((const unsigned char *)bytes)[i]);
    puts("");
}

#define T(call) { __auto_type result = call; show(#call, &result, sizeof result); }
#define OUT(call) { out = c; call; show(#call, &out, sizeof out); }
#define ONE(name, m) T(name(a.m))
#define TWO(name, m) T(name(a.m, b.m))
#define GROUP(name, features) [[gnu::target(features), gnu::noinline]] static void name(void)

#define FLOATS(P, s, d) \
    TWO(P##_min_ps, s) TWO(P##_max_ps, s) TWO(P##_min_pd, d) TWO(P##_max_pd, d) ONE(P##_rcp_ps, s) ONE(P##_rsqrt_ps, s) \
    TWO(P##_addsub_ps, s) TWO(P##_addsub_pd, d) TWO(P##_hadd_ps, s) TWO(P##_hadd_pd, d) TWO(P##_hsub_ps, s) \
    TWO(P##_hsub_pd, d) T(P##_round_ps(a.s, 9)) T(P##_round_pd(a.d, 10)) T(P##_dp_ps(a.s, b.s, 0x7d)) \
    ONE(P##_cvtps_epi32, s) ONE(P##_cvttps_epi32, s) ONE(P##_cvtpd_epi32, d) ONE(P##_cvttpd_epi32, d) \
    ONE(P##_cvtpd_ps, d) ONE(P##_movemask_ps, s) ONE(P##_movemask_pd, d) \
    T(P##_blendv_ps(a.s, b.s, c.s)) T(P##_blendv_pd(a.d, b.d, c.d)) T(P##_blendv_ps(a.s, b.s, a.s))
#define SHIFT(P, m, name, type) \
    T(P##_##name##_##type(a.m, small_wide.i)) T(P##_##name##i_##type(a.m, 5)) T(P##_##name##i_##type(a.m, 300)) \
    T(P##_##name##i_##type(a.m, small.w[1]))
#define INTEGERS(P, m) \
    TWO(P##_packs_epi16, m) TWO(P##_packs_epi32, m) TWO(P##_packus_epi16, m) TWO(P##_packus_epi32, m) \
    TWO(P##_avg_epu8, m) TWO(P##_avg_epu16, m) TWO(P##_madd_epi16, m) TWO(P##_mulhi_epi16, m) TWO(P##_mulhi_epu16, m) \
    TWO(P##_sad_epu8, m) TWO(P##_hadd_epi16, m) TWO(P##_hadd_epi32, m) TWO(P##_hadds_epi16, m) TWO(P##_hsub_epi16, m) \
    TWO(P##_hsub_epi32, m) TWO(P##_hsubs_epi16, m) TWO(P##_maddubs_epi16, m) TWO(P##_mulhrs_epi16, m) \
    TWO(P##_sign_epi8, m) TWO(P##_sign_epi16, m) TWO(P##_sign_epi32, m) TWO(P##_shuffle_epi8, m) \
    T(P##_mpsadbw_epu8(a.m, b.m, 0x2e)) ONE(P##_movemask_epi8, m) T(P##_blendv_epi8(a.m, b.m, c.m)) \
    SHIFT(P, m, sll, epi16) SHIFT(P, m, sll, epi32) SHIFT(P, m, sll, epi64) SHIFT(P, m, srl, epi16) \
    SHIFT(P, m, srl, epi32) SHIFT(P, m, srl, epi64) SHIFT(P, m, sra, epi16) SHIFT(P, m, sra, epi32)
#define TESTS(P, type, m) TWO(P##_testz_##type, m) TWO(P##_testc_##type, m) TWO(P##_testnzc_##type, m) \
    T(P##_testz_##type(a.m, small.m)) T(P##_testc_##type(a.m, a.m))
#define COMPARE(how) TWO(_mm_comi##how##_ss, s) TWO(_mm_ucomi##how##_ss, s) TWO(_mm_comi##how##_sd, d) TWO(_mm_ucomi##how##_sd, d)
#define STRINGS(kind) T(_mm_cmpistr##kind(a.i, b.i, 0x44)) T(_mm_cmpestr##kind(a.i, small.w[0], b.i, small.w[1], 0x14))

GROUP(sse, "sse4.2") {
    FLOATS(_mm, s, d) INTEGERS(_mm, i) TESTS(_mm, si128, i)
    COMPARE(eq) COMPARE(neq) COMPARE(lt) COMPARE(le) COMPARE(gt) COMPARE(ge)
    STRINGS(m) STRINGS(i) STRINGS(a) STRINGS(c) STRINGS(o) STRINGS(s) STRINGS(z)
    TWO(_mm_min_ss, s) TWO(_mm_max_ss, s) TWO(_mm_min_sd, d) TWO(_mm_max_sd, d) TWO(_mm_cmplt_ss, s) TWO(_mm_cmple_sd, d)
    T(_mm_round_ss(a.s, b.s, 9)) T(_mm_round_sd(a.d, b.d, 11)) ONE(_mm_rcp_ss, s) ONE(_mm_rsqrt_ss, s)
    ONE(_mm_cvtss_si32, s) ONE(_mm_cvtss_si64, s) ONE(_mm_cvttss_si32, s) ONE(_mm_cvttss_si64, s)
    ONE(_mm_cvtsd_si32, d) ONE(_mm_cvtsd_si64, d) ONE(_mm_cvttsd_si32, d) ONE(_mm_cvttsd_si64, d)
    T(_mm_cvtsd_ss(a.s, b.d)) T(_mm_dp_pd(a.d, b.d, 0x31)) T(_mm_insert_ps(a.s, b.s, 0x98)) ONE(_mm_minpos_epu16, i)
    T(_mm_lddqu_si128((void *)((char *)&a + 3))) OUT(_mm_maskmoveu_si128(a.i, b.i, (char *)&out))
    TWO(_mm_crc32_u8, w[0]) TWO(_mm_crc32_u16, w[0]) TWO(_mm_crc32_u32, w[0]) TWO(_mm_crc32_u64, q[0])
    OUT(out.w[7] = _addcarry_u32(c.w[0] & 2, a.w[0], b.w[0], out.w)) OUT(out.w[7] = _addcarry_u32(1, a.w[0], ~a.w[0], out.w))
    OUT(out.w[7] = _subborrow_u32(c.w[0] & 2, a.w[0], b.w[0], out.w))
    OUT(out.w[7] = _addcarry_u64(c.w[0] & 1, a.q[0], b.q[0], (void *)out.q))
    OUT(out.w[7] = _subborrow_u64(c.w[0] & 1, a.q[0], b.q[0], (void *)out.q))
    _mm_pause(), _mm_lfence(), _mm_sfence(), _mm_mfence(), _mm_clflush(&a);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    T(_MM_GET_ROUNDING_MODE())
    _MM_SET_ROUNDING_MODE(_MM_ROUND_NEAREST);
    unsigned processor;
    uint64_t earlier = __rdtsc();
    T(__rdtscp(&processor) - earlier < 1ull << 40)
}

#define MEMORY(P, i, s, d) \
    T(P##_maskload_ps(c.f, a.i)) T(P##_maskload_pd(c.g, a.i)) T(P##_maskload_epi32((void *)&c, a.i)) \
    T(P##_maskload_epi64((void *)&c, a.i)) OUT(P##_maskstore_ps(out.f, a.i, b.s)) OUT(P##_maskstore_pd(out.g, a.i, b.d)) \
    OUT(P##_maskstore_epi32((void *)&out, a.i, b.i)) OUT(P##_maskstore_epi64((void *)&out, a.i, b.i))
#define GATHER(name, m, indices) T(name(a.m, (void *)table, indices, b.m, 4))
#define BY_LANE(P, i, s, d) \
    T(P##_sllv_epi32(a.i, small.i)) T(P##_srlv_epi32(a.i, small.i)) T(P##_srav_epi32(a.i, small.i)) \
    T(P##_sllv_epi64(a.i, small_wide.i)) T(P##_srlv_epi64(a.i, small_wide.i)) T(P##_permutevar_ps(a.s, b.i)) \
    T(P##_permutevar_pd(a.d, b.i)) T(P##_fmaddsub_ps(a.s, b.s, c.s)) T(P##_fmaddsub_pd(a.d, b.d, c.d)) \
    T(P##_cvtps_ph(a.s, 1)) TESTS(P, ps, s) TESTS(P, pd, d) MEMORY(P, i, s, d)

GROUP(avx, "avx2,fma,f16c,bmi,bmi2,xsave,rdrnd") {
    FLOATS(_mm256, S, D) INTEGERS(_mm256, I) TESTS(_mm256, si256, I) BY_LANE(_mm, i, s, d) BY_LANE(_mm256, I, S, D)
    T(_mm256_permutevar8x32_epi32(a.I, b.I)) T(_mm256_permutevar8x32_ps(a.S, b.I)) T(_mm256_lddqu_si256(&a.I))
    GATHER(_mm_mask_i32gather_epi32, i, small.i) GATHER(_mm256_mask_i32gather_epi32, I, small.I)
    GATHER(_mm_mask_i32gather_ps, s, small.i) GATHER(_mm256_mask_i32gather_ps, S, small.I)
    GATHER(_mm_mask_i32gather_epi64, i, small.i) GATHER(_mm256_mask_i32gather_epi64, I, small.i)
    GATHER(_mm_mask_i32gather_pd, d, small.i) GATHER(_mm256_mask_i32gather_pd, D, small.i)
    GATHER(_mm_mask_i64gather_epi32, i, small_wide.i) GATHER(_mm256_mask_i64gather_epi32, i, small_wide.I)
    GATHER(_mm_mask_i64gather_ps, s, small_wide.i) GATHER(_mm256_mask_i64gather_ps, s, small_wide.I)
    GATHER(_mm_mask_i64gather_epi64, i, small_wide.i) GATHER(_mm256_mask_i64gather_epi64, I, small_wide.I)
    GATHER(_mm_mask_i64gather_pd, d, small_wide.i) GATHER(_mm256_mask_i64gather_pd, D, small_wide.I)
    TWO(_pdep_u32, w[0]) TWO(_pdep_u64, q[0]) TWO(_pext_u32, w[0]) TWO(_pext_u64, q[0])
    T(_bzhi_u32(a.w[0], small.w[0])) T(_bzhi_u64(a.q[0], small.w[0]))
    T(_bextr_u32(a.w[0], small.w[0], small.w[1])) T(_bextr_u64(a.q[0], small.w[0], small.w[1])) T(_xgetbv(0))
    _mm256_zeroupper(), _mm256_zeroall();
    unsigned long long first, second;
    while (!_rdrand64_step(&first) || !_rdrand64_step(&second)) {}
    T(first != second)
    _Alignas(64) static char state[4096];
    _xsave64(state, 3), _xrstor64(state, 3), _fxsave(state), _fxrstor(state);
    T(*(uint16_t *)state)
}

GROUP(ciphers, "aes,pclmul") {
    TWO(_mm_aesenc_si128, i) TWO(_mm_aesenclast_si128, i) TWO(_mm_aesdec_si128, i) TWO(_mm_aesdeclast_si128, i)
    ONE(_mm_aesimc_si128, i) T(_mm_aeskeygenassist_si128(a.i, 0x80)) T(_mm_clmulepi64_si128(a.i, b.i, 0x10))
}

GROUP(wide_ciphers, "avx2,vaes,vpclmulqdq") {
    TWO(_mm256_aesenc_epi128, I) TWO(_mm256_aesdeclast_epi128, I) T(_mm256_clmulepi64_epi128(a.I, b.I, 1))
}

GROUP(hashes, "sha") {
    TWO(_mm_sha1msg1_epu32, i) TWO(_mm_sha1msg2_epu32, i) TWO(_mm_sha1nexte_epu32, i) T(_mm_sha1rnds4_epu32(a.i, b.i, 2))
    TWO(_mm_sha256msg1_epu32, i) TWO(_mm_sha256msg2_epu32, i) T(_mm_sha256rnds2_epu32(a.i, b.i, c.i))
}

static uint64_t next(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return state ^ state >> 29;
}

// Which of two NaNs an operation returns is not promised, so no float here is one.
static void fill(Value *value, int round) {
    for (int i = 0; i < 4; i++) value->q[i] = next() & ~(round % 2 ? 0x0100000001000000 : 0x00ff000000800000);
    if (round % 3 == 1) for (int i = 0; i < 8; i++) value->f[i] = (int16_t)next() / 64.f;
    if (round % 3 == 2) for (int i = 0; i < 4; i++) value->g[i] = (int16_t)next() / 64.;
}

int main(void) {
    for (int i = 0; i < 64; i++) table[i] = next();
    for (int round = 0; round < 12; round++) {
        fill(&a, round), fill(&b, round), fill(&c, round);
        for (int i = 0; i < 8; i++) small.w[i] = next() % 40, small_wide.q[i / 2] = next() % 70;
        sse();
        if (__builtin_cpu_supports("x86-64-v3")) avx();
        if (__builtin_cpu_supports("aes")) ciphers();
        if (__builtin_cpu_supports("vaes") && __builtin_cpu_supports("vpclmulqdq")) wide_ciphers();
        if (__builtin_cpu_supports("sha")) hashes();
    }
}
