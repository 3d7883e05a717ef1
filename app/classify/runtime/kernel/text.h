/* From a text's code points to its n-grams' ids: normalise.py and ngrams.py in C. */
#ifndef BUSHU_TEXT_H
#define BUSHU_TEXT_H

#include <string.h>

#include "model.h"

#define STEP 0x9E3779B1u
#define SPREAD 0x85EBCA6Bu
#define NO_NGRAM 0xFFFFFFFFu
/* Real hashes are spread evenly, and never come near this. */
#define MAX_PROBES 64

/* Returns 0 if the text has a character whose spelling depends on its neighbours, or is long. */
static int normalise(const Model *model, const uint32_t *raw, size_t size, Work *work) {
    size_t length = 0;
    uint32_t last = ' ';
    for (size_t at = 0; at < size; at++) {
        uint64_t spelling = raw[at] < SPELLED_CODES ? model->spellings[raw[at]] : 0;
        if (!spelling || length + 3 > MAX_LENGTH) return 0;
        for (int part = 0; part < 3 && spelling; part++, spelling >>= 21) {
            uint32_t code = spelling & 0x1FFFFF;
            work->codes[length] = code;
            length += code != ' ' || last != ' ';
            last = code;
        }
    }
    work->length = length - (length && last == ' ');
    return 1;
}

static const float *extra_row(const Model *model, const Extra *extra, uint32_t code) {
    size_t low = 0, high = extra->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (extra->codes[middle] == code) return extra->table + middle * model->row_width;
        if (extra->codes[middle] < code) low = middle + 1; else high = middle;
    }
    return NULL;
}

/* Returns 0 if some character has no row. */
static int find_characters(const Model *model, const Extra *extra, Work *work) {
    for (size_t at = 0; model->width && at < work->length; at++) {
        int32_t row = model->rows[work->codes[at]];
        work->character_rows[at] = row < 0 ? extra_row(model, extra, work->codes[at])
                                           : model->character_table + row * model->row_width;
        if (!work->character_rows[at]) return 0;
    }
    return 1;
}

static void count_characters(const Model *model, const Work *work, int32_t *counts) {
    int32_t content = 0, fresh = 0, native = 0, kana = 0;
    for (size_t at = 0; at < work->length; at++) {
        int class = model->classes[work->codes[at]], kind = class & KIND_MASK;
        content += (class & CONTENT) != 0;
        fresh += (class & (CONTENT | KNOWN)) == CONTENT;
        native += kind >= HIRAGANA;
        kana += kind == HIRAGANA || kind == KATAKANA;
    }
    const int32_t found[COUNTS] = {(int32_t)work->length, content, fresh, native, kana};
    memcpy(counts, found, sizeof found);
}

INLINE uint32_t scrambled(uint32_t value) {
    value *= SPREAD;
    return (value ^ (value >> 15)) * STEP;
}

INLINE size_t home_bucket(const Model *model, uint32_t hash) {
    return (size_t)(((uint64_t)(hash * SPREAD) * model->bucket_count) >> 32);
}

/* Returns 0 if the key is there already, or if the keys crowd together, as no real hashes do. */
static int insert_key(Model *model, uint32_t key, int32_t id) {
    Bucket *bucket = model->buckets + home_bucket(model, key);
    for (int probe = 0; probe < MAX_PROBES; probe++, bucket++)
        for (int slot = 0; slot < BUCKET; slot++)
            if (!bucket->ids[slot]) {
                bucket->keys[slot] = key;
                bucket->ids[slot] = id;
                return 1;
            } else if (bucket->keys[slot] == key) return 0;
    return 0;
}

/* Whether the next character carries on the word at this position. */
INLINE int word_goes_on(const Model *model, const Work *work, size_t at) {
    size_t next = at + (at + 1 < work->length);
    int kind = model->classes[work->codes[at]] & KIND_MASK;
    return (kind >= LETTER) & (next > at) & (kind == (model->classes[work->codes[next]] & KIND_MASK));
}

/* Lists the places that have an n-gram, and returns their number. Each bucket is fetched now, and
 * read only once all the hashes are known. */
INLINE size_t hash_ngrams(const Model *model, Work *work) {
    const size_t length = work->length;
    uint32_t *singles = work->singles, gap = scrambled('\n');
    for (size_t at = 0; at < length; at++) singles[at + 1] = scrambled(work->codes[at]);
    singles[0] = singles[length + 1] = singles[length + 2] = gap;

    uint32_t word = 0, previous = scrambled(gap + 1), offset = 0;
    size_t count = 0;
    for (size_t at = 0; at < length; at++) {
        uint32_t *hashes = work->hashes + at * KINDS;
        hashes[0] = singles[at + 1];
        hashes[1] = singles[at] * STEP + singles[at + 1];
        hashes[2] = hashes[1] * STEP + singles[at + 2];
        hashes[3] = hashes[2] * STEP + singles[at + 3];
        hashes[4] = word += scrambled(singles[at + 1] + ++offset);
        hashes[5] = previous * SPREAD + word;
        /* Masks stand in for branches, since nothing could predict where a word ends. */
        uint32_t goes_on = -(uint32_t)word_goes_on(model, work, at);
        uint32_t is_word = ~goes_on & -(uint32_t)(work->codes[at] != ' ');
        previous ^= (previous ^ word) & is_word;
        word &= goes_on;
        offset &= goes_on;
        for (int kind = 1; kind < KINDS; kind++)
            PREFETCH(model->buckets + home_bucket(model, kind < 4 ? hashes[kind] : hashes[kind] & is_word));
        for (int kind = 0; kind < KINDS; kind++) work->places[count + kind] = (uint32_t)at * KINDS + kind;
        count += 4 + (2 & is_word);
    }
    return count;
}

/* Adds up the scores of the text's distinct n-grams. */
INLINE void sum_scores(const Model *model, Work *work) {
    int32_t *distinct = (int32_t *)work->hashes;
    size_t count = 0;
    for (size_t at = 0; at < work->found; at++) {
        uint32_t id = (uint32_t)work->ids[work->places[at]];
        uint64_t bits = work->met[id / 64];
        work->met[id / 64] = bits | (uint64_t)1 << id % 64;
        distinct[count] = (int32_t)id;
        count += ~bits >> id % 64 & 1;
    }
    for (size_t at = 0; at < count; at++) work->met[distinct[at] / 64] = 0;
    for (size_t first = 0; first < model->labels; first += CHUNK) {
        float sums[CHUNK] = {0};
        for (size_t at = 0; at < count; at++) {
            const float *scores = model->ngram_table + (size_t)distinct[at] * ngram_stride(model) + first;
            for (int lane = 0; lane < CHUNK; lane++) sums[lane] += scores[lane];
        }
        memcpy(work->totals + first, sums, sizeof sums);
    }
}

/* The slot of the text's set that holds this id, or would. */
INLINE size_t set_slot(const Work *work, int32_t id) {
    size_t mask = 0xFFFFFFFFu >> work->set_shift, slot = ((uint32_t)id * STEP) >> work->set_shift;
    while (work->set_ids[slot] && work->set_ids[slot] != id) slot = (slot + 1) & mask;
    return slot;
}

/* A set at most a quarter full has few collisions. */
static int set_bits(size_t length) {
    int bits = 6;
    while (((size_t)1 << bits) < 4 * KINDS * length) bits++;
    return bits;
}

static void count_repeats(Work *work) {
    int bits = set_bits((work->found + KINDS - 1) / KINDS);
    work->set_shift = 32 - bits;
    memset(work->set_ids, 0, sizeof(int32_t) << bits);
    for (size_t at = 0; at < work->found; at++) {
        int32_t id = work->ids[work->places[at]];
        size_t slot = set_slot(work, id);
        work->set_counts[slot] = work->set_ids[slot] ? work->set_counts[slot] + 1 : 1;
        work->set_ids[slot] = id;
    }
}

/* Spreads each n-gram's share evenly over its characters. */
static void spread_shares(const Model *model, const Work *work, float *weights) {
    size_t word = 0, previous = 0;
    for (size_t at = 0; at < work->length; at++) {
        size_t before = at ? at - 1 : 0;
        const size_t starts[KINDS] = {at, before, before, before, word, previous};
        const size_t stops[KINDS] = {at + 1, at + 1, at + 2, at + 3, at + 1, at + 1};
        for (int kind = 0; kind < KINDS; kind++) {
            if (!work->ids[at * KINDS + kind]) continue;
            size_t stop = stops[kind] < work->length ? stops[kind] : work->length;
            float each = work->shares[at * KINDS + kind] / (float)(stop - starts[kind]);
            for (size_t place = starts[kind]; place < stop; place++) weights[place] += each;
        }
        if (!word_goes_on(model, work, at)) {
            if (work->codes[at] != ' ') previous = word;
            word = at + 1;
        }
    }
}

#endif
