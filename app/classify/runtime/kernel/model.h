/* A model as the kernel holds it, and the room that one call works in.
 *
 * forward.py is the reference for the arithmetic, and kernel_scorer.py lays out the arrays.
 */
#ifndef BUSHU_MODEL_H
#define BUSHU_MODEL_H

#include <stddef.h>
#include <stdint.h>

enum {
    KINDS = 6,          /* n-grams at each position */
    REACH = 2,          /* of a region, to each side */
    REGION = 2 * REACH + 1,
    FIRST_ID = 2,
    MAX_LENGTH = 10000, /* of a normalised text */
    CODES = 0x110000,
    SPELLED_CODES = 0x20000,
    BLOCK = 32,         /* every matrix's width is a multiple of this */
    CHUNK = 4,          /* an n-gram's scores are added this many at a time */
    WINDOW = 72,        /* positions in the cache at once: a multiple of every tile's height */
    HELD = 12,          /* vectors summed at once: they divide a row that has its units */
    AHEAD = 3,          /* characters whose rows are fetched before they are needed */
    BUCKET = 8,
};

/* A character's class: its kind as in characters.py, and two bits. */
enum { SPACE = 1, LETTER = 3, HIRAGANA = 4, KATAKANA = 5, KIND_MASK = 7, CONTENT = 8, KNOWN = 16 };

/* What is counted of each text. A negative length sends the text back to Python. */
enum { LENGTH, CONTENT_COUNT, NEW_COUNT, NATIVE_COUNT, KANA_COUNT, COUNTS };

/* One cache line. An id of 0 marks a free slot. */
typedef struct {
    uint32_t keys[BUCKET];
    int32_t ids[BUCKET];
} Bucket;

typedef struct {
    size_t labels, group, width, features;
    /* With few classes, a position's vector and its units are summed together, from rows that
     * were multiplied out at load time. Then the characters' rows are that wide too. */
    size_t row_width;
    size_t characters, ngrams;

    uint64_t *spellings; /* [SPELLED_CODES]: up to three characters of 21 bits, or 0 */
    uint8_t *classes;    /* [CODES] */
    int32_t *rows;       /* [CODES]: in character_table, or -1 */
    Bucket *buckets;
    size_t bucket_count;
    float *ngram_table;  /* [n-grams][labels + group]: scores, then count features */
    float *ngram_bias;   /* [labels], with the output layer's added */

    /* The rest is absent from the linear model, whose width is 0. */
    float *character_table; /* [characters][row_width], with each one's own class counts */
    float *count_kernel;    /* [KINDS * group][row_width] */
    float *unit_kernel;     /* [width][REGION * width] */
    float *unit_bias;       /* [REGION * width] */
    float *feature_kernel;  /* [width][features] */
    float *feature_bias;    /* [features] */
    float *output_kernel;   /* [labels][2 * features]: the maxima's, then the scaled sums' */
    float *feature_kernel_t; /* [features][width] */
    float *count_kernel_t;   /* [width][count_width] */
} Model;

/* Rows for the characters of one call that the model's table lacks. */
typedef struct {
    const uint32_t *codes; /* sorted */
    const float *table;
    size_t count;
} Extra;

/* A count feature that is not zero, and its row of count_kernel. */
typedef struct {
    uint32_t row;
    float value;
} Term;

typedef struct {
    size_t length;
    uint32_t *codes;     /* [length] */
    uint32_t *singles;   /* [length + 3]: each character's hash, from the gap before the text */
    uint32_t *hashes;    /* [length][KINDS] */
    int32_t *ids;        /* [length][KINDS]: 0 for none */
    uint32_t *places;    /* [length * KINDS]: those in `ids` that are not 0, in order */
    size_t found;        /* how many those are */
    uint64_t *met;       /* a bit for each id, clear between texts */
    const float **character_rows; /* [length] */
    float *totals;       /* [labels + CHUNK] */

    Term *terms;         /* [WINDOW * KINDS * group] */
    uint32_t *term_stops; /* [WINDOW]: where each position's terms end, or 0 */
    float *vectors;      /* [WINDOW][(1 + REGION) * width]: a vector, then its units */
    float *regions;      /* [WINDOW][width] */
    float *features;     /* [WINDOW][features] */
    float *pooled;       /* [2 * features] */
    float *zeros;        /* as wide as any row */

    /* For attribution alone. */
    int32_t *set_ids;    /* a hash set of the text's ids ... */
    int32_t *set_counts; /* ... and how often each came */
    int set_shift;
    float *counts;       /* [WINDOW][count_width]: the gradients at the count features */
    float *slopes;       /* [2 * features]: the direction, through the output layer */
    int32_t *winners;    /* [features]: where each has its maximum */
    float *gradients;    /* [length + WINDOW][width] */
    float *region_gradients; /* [WINDOW][width] */
    float *shares;       /* [length][KINDS] */
} Work;

static inline size_t round_up(size_t size, size_t step) { return (size + step - 1) / step * step; }

static inline size_t count_width(const Model *model) {
    return round_up(KINDS * model->group, BLOCK);
}

static inline size_t ngram_stride(const Model *model) { return model->labels + model->group; }

#if defined(__GNUC__)
#define PREFETCH(address) __builtin_prefetch(address)
#define INLINE static inline __attribute__((always_inline))
#else
#define PREFETCH(address) ((void)(address))
#define INLINE static __forceinline
#endif

#endif
