/* The passes, compiled for each set of vector instructions, and the choice among them. */
#ifndef BUSHU_INSTRUCTIONS_H
#define BUSHU_INSTRUCTIONS_H

#include <math.h>

#include "text.h"

#if defined(__clang__)
#define UNROLLED _Pragma("unroll")
#elif defined(__GNUC__)
#define UNROLLED _Pragma("GCC unroll 12")
#else
#define UNROLLED
#define restrict __restrict
#endif

/* The positions that are worked on together, and around them those that their regions reach. */
typedef struct {
    size_t outer, inner, inner_stop, outer_stop;
} Window;

INLINE int next_window(Window *window, size_t length) {
    window->inner = window->inner_stop;
    window->outer = window->inner ? window->inner - REACH : 0;
    window->outer_stop = window->outer + WINDOW < length ? window->outer + WINDOW : length;
    window->inner_stop = window->outer_stop < length ? window->outer_stop - REACH : length;
    return window->inner < length;
}

/* The columns of a unit whose neighbours are inside the text. */
INLINE int first_column(size_t at) { return at < REACH ? REACH - (int)at : 0; }
INLINE int last_column(size_t at, size_t length) {
    return length - at > REACH ? REGION - 1 : REACH + (int)(length - at) - 1;
}

INLINE int32_t matching_id(const Bucket *bucket, uint32_t hash) {
    int32_t id = 0;
    for (int slot = 0; slot < BUCKET; slot++) id |= bucket->keys[slot] == hash ? bucket->ids[slot] : 0;
    return id;
}

#if defined(__x86_64__) || defined(_M_X64)
#include <immintrin.h>

#if defined(__GNUC__)
#define FOR_AVX2 __attribute__((target("avx2,fma")))
#define FOR_AVX512 __attribute__((target("avx512f,avx2,fma")))
static int has_avx2(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
static int has_avx512(void) { return has_avx2() && __builtin_cpu_supports("avx512f"); }
#else
#include <windows.h>
#define FOR_AVX2
#define FOR_AVX512
static int has_avx2(void) { return IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE); }
static int has_avx512(void) { return IsProcessorFeaturePresent(PF_AVX512F_INSTRUCTIONS_AVAILABLE); }
#endif

/* The keys are distinct, so at most one slot matches with an id that is not 0. */
FOR_AVX2 INLINE int32_t matching_id_avx2(const Bucket *bucket, uint32_t hash) {
    __m256i keys = _mm256_loadu_si256((const __m256i *)bucket->keys);
    __m256i ids = _mm256_loadu_si256((const __m256i *)bucket->ids);
    ids = _mm256_and_si256(ids, _mm256_cmpeq_epi32(keys, _mm256_set1_epi32((int)hash)));
    __m128i half = _mm_or_si128(_mm256_castsi256_si128(ids), _mm256_extracti128_si256(ids, 1));
    half = _mm_or_si128(half, _mm_shuffle_epi32(half, 0x4E));
    return _mm_cvtsi128_si32(_mm_or_si128(half, _mm_shuffle_epi32(half, 0xB1)));
}

#define NAMED(name) name##_avx512
#define TARGET FOR_AVX512
#define Vector __m512
#define LANES 16
#define TILE 8
#define LOAD _mm512_loadu_ps
#define STORE _mm512_storeu_ps
#define SPLAT _mm512_set1_ps
#define ADD _mm512_add_ps
#define MULTIPLY _mm512_mul_ps
#define MULTIPLY_ADD _mm512_fmadd_ps
#define MAXIMUM _mm512_max_ps
#define MATCHING_ID matching_id_avx2
#include "passes.h"

#define NAMED(name) name##_avx2
#define TARGET FOR_AVX2
#define Vector __m256
#define LANES 8
#define TILE 6
#define LOAD _mm256_loadu_ps
#define STORE _mm256_storeu_ps
#define SPLAT _mm256_set1_ps
#define ADD _mm256_add_ps
#define MULTIPLY _mm256_mul_ps
#define MULTIPLY_ADD _mm256_fmadd_ps
#define MAXIMUM _mm256_max_ps
#define MATCHING_ID matching_id_avx2
#include "passes.h"

#define BASELINE "SSE2"
#define Vector __m128
#define LOAD _mm_loadu_ps
#define STORE _mm_storeu_ps
#define SPLAT _mm_set1_ps
#define ADD _mm_add_ps
#define MULTIPLY _mm_mul_ps
#define MULTIPLY_ADD(a, b, c) _mm_add_ps(_mm_mul_ps(a, b), c)
#define MAXIMUM _mm_max_ps

#elif defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>

#define BASELINE "NEON"
#define Vector float32x4_t
#define LOAD vld1q_f32
#define STORE vst1q_f32
#define SPLAT vdupq_n_f32
#define ADD vaddq_f32
#define MULTIPLY vmulq_f32
#define MULTIPLY_ADD(a, b, c) vfmaq_f32(c, a, b)
#define MAXIMUM vmaxq_f32

#else
#error "The kernel has no vector instructions for this processor. NumPy will serve."
#endif

#define NAMED(name) name##_baseline
#define TARGET
#define LANES 4
#define TILE 6
#define MATCHING_ID matching_id
#include "passes.h"

static int always(void) { return 1; }

typedef struct {
    const char *name;
    int (*is_supported)(void);
    void (*score)(const Model *, Work *, float *);
    void (*attribute)(const Model *, Work *, const float *, float *);
} Instructions;

/* The quickest first. */
static const Instructions INSTRUCTIONS[] = {
#ifdef FOR_AVX2
    {"AVX-512", has_avx512, score_avx512, attribute_avx512},
    {"AVX2", has_avx2, score_avx2, attribute_avx2},
#endif
    {BASELINE, always, score_baseline, attribute_baseline},
};

#endif
