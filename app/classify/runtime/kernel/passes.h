/* The forward pass and attribution, for one set of vector instructions.
 *
 * instructions.h includes this once for each set, having defined NAMED, TARGET, Vector, LANES,
 * TILE and the operations.
 */

TARGET INLINE int32_t NAMED(find_id)(const Model *model, uint32_t hash) {
    const Bucket *bucket = model->buckets + home_bucket(model, hash);
    for (;; bucket++) {
        int32_t id = MATCHING_ID(bucket, hash);
        /* The table ends in an empty bucket. */
        if (!(bucket->ids[BUCKET - 1] > 0) | (id > 0)) return id;
    }
}

/* Fills in the text's ids, and the places of those that the model has. */
TARGET static void NAMED(look_up)(const Model *model, Work *work) {
    const size_t hashed = hash_ngrams(model, work), stride = ngram_stride(model);
    uint32_t *places = work->places;
    size_t found = 0;
    memset(work->ids, 0, work->length * KINDS * sizeof *work->ids);
    for (size_t at = 0; at < hashed; at++) {
        uint32_t place = places[found] = places[at];
        int32_t id = work->ids[place] = NAMED(find_id)(model, work->hashes[place]);
        PREFETCH(model->ngram_table + (size_t)id * stride);
        if (stride > 8) PREFETCH(model->ngram_table + (size_t)id * stride + stride - 1);
        found += id != 0;
    }
    work->found = found;
}

/* out = bias + left @ right, for rows in whole tiles. */
TARGET static void NAMED(multiply)(
    float *out, size_t out_stride, const float *bias,
    const float *left, size_t left_stride, size_t rows,
    const float *right, size_t depth, size_t columns
) {
    for (size_t row = 0; row < rows; row += TILE)
        for (size_t column = 0; column < columns; column += 2 * LANES) {
            Vector low[TILE], high[TILE];
            UNROLLED for (int at = 0; at < TILE; at++) {
                low[at] = LOAD(bias + column);
                high[at] = LOAD(bias + column + LANES);
            }
            const float *factors = left + row * left_stride, *line = right + column;
            for (size_t step = 0; step < depth; step++, line += columns) {
                Vector first = LOAD(line), second = LOAD(line + LANES);
                UNROLLED for (int at = 0; at < TILE; at++) {
                    Vector factor = SPLAT(factors[at * left_stride + step]);
                    low[at] = MULTIPLY_ADD(factor, first, low[at]);
                    high[at] = MULTIPLY_ADD(factor, second, high[at]);
                }
            }
            UNROLLED for (int at = 0; at < TILE; at++) {
                STORE(out + (row + at) * out_stride + column, low[at]);
                STORE(out + (row + at) * out_stride + column + LANES, high[at]);
            }
        }
}

TARGET INLINE float NAMED(dot)(const float *left, const float *right, size_t size) {
    Vector sums = SPLAT(0.0f);
    for (size_t at = 0; at < size; at += LANES)
        sums = MULTIPLY_ADD(LOAD(left + at), LOAD(right + at), sums);
    float lanes[LANES], total = 0;
    STORE(lanes, sums);
    for (int lane = 0; lane < LANES; lane++) total += lanes[lane];
    return total;
}

/* Most of a position's n-grams are unknown or were met in few classes, so few terms remain. */
TARGET INLINE void NAMED(gather_terms)(const Model *model, Work *work, Window window, const size_t group) {
    const size_t stride = ngram_stride(model);
    size_t at = 0, after = work->found;
    while (window.outer && at < after) {
        size_t middle = (at + after) / 2;
        if (work->places[middle] < window.outer * KINDS) at = middle + 1; else after = middle;
    }
    uint32_t *longer = work->hashes, *stops = work->term_stops, count = 0, listed = 0;
    for (; at < work->found && work->places[at] < window.outer_stop * KINDS; at++) {
        longer[listed] = work->places[at];
        listed += work->places[at] % KINDS != 0;
    }
    memset(stops, 0, WINDOW * sizeof *stops);
    Term *terms = work->terms;
    for (at = 0; at < listed; at++) {
        const float *values = model->ngram_table + (size_t)work->ids[longer[at]] * stride + model->labels;
        uint32_t row = longer[at] % KINDS * (uint32_t)group;
        for (size_t column = 0; column < group; column++) {
            uint32_t bits;
            memcpy(&bits, values + column, sizeof bits);
            terms[count] = (Term){row++, values[column]};
            count += bits != 0;
        }
        stops[longer[at] / KINDS - window.outer] = count;
    }
}

/* out = start + the terms' rows, `held` vectors at a time. */
TARGET INLINE void NAMED(add_terms)(
    const Model *model, float *out, const float *start, const Term *first, const Term *stop, const int held
) {
    for (size_t column = 0; column < model->row_width; column += held * LANES) {
        Vector sums[HELD];
        UNROLLED for (int at = 0; at < held; at++) sums[at] = LOAD(start + column + at * LANES);
        for (const Term *term = first; term < stop; term++) {
            const float *line = model->count_kernel + term->row * model->row_width + column;
            Vector factor = SPLAT(term->value);
            UNROLLED for (int at = 0; at < held; at++)
                sums[at] = MULTIPLY_ADD(factor, LOAD(line + at * LANES), sums[at]);
        }
        UNROLLED for (int at = 0; at < held; at++) STORE(out + column + at * LANES, sums[at]);
    }
}

TARGET static void NAMED(read_characters)(const Model *model, Work *work, Window window) {
    const size_t stride = (1 + REGION) * model->width;
    /* Two classes are so common that they get a loop of known length. */
    if (model->group == 3) NAMED(gather_terms)(model, work, window, 3);
    else NAMED(gather_terms)(model, work, window, model->group);
    const Term *first = work->terms;
    for (size_t at = 0; at < window.outer_stop - window.outer; at++) {
        const Term *stop = work->terms + work->term_stops[at];
        const float *start = work->character_rows[window.outer + at];
        stop = stop > first ? stop : first;
        if (window.outer + at + AHEAD < work->length)
            for (size_t column = 0; column < model->row_width; column += 16)
                PREFETCH(work->character_rows[window.outer + at + AHEAD] + column);
        if (model->row_width == stride) NAMED(add_terms)(model, work->vectors + at * stride, start, first, stop, HELD);
        else NAMED(add_terms)(model, work->vectors + at * stride, start, first, stop, BLOCK / LANES);
        first = stop;
    }
}

TARGET INLINE void NAMED(read_region)(const Model *model, float *out, const float *own, int low, int high) {
    const size_t width = model->width, stride = (1 + REGION) * width;
    for (size_t column = 0; column < width; column += LANES) {
        Vector best = MULTIPLY(LOAD(own + (1 + REACH) * width + column), LOAD(own + column));
        UNROLLED for (int offset = 0; offset < REGION; offset++)
            if (offset != REACH && low <= offset && offset <= high) {
                const float *neighbour = own + (offset - REACH) * (ptrdiff_t)stride;
                Vector unit = LOAD(own + (1 + offset) * width + column);
                best = MAXIMUM(best, MULTIPLY(unit, LOAD(neighbour + column)));
            }
        STORE(out + column, best);
    }
}

/* The regions and features, before ReLU, of a window's inner positions. */
TARGET static void NAMED(read_window)(const Model *model, Work *work, Window window) {
    const size_t width = model->width, stride = (1 + REGION) * width;
    const size_t rows = window.outer_stop - window.outer;
    NAMED(read_characters)(model, work, window);
    if (model->row_width == width)
        NAMED(multiply)(
            work->vectors + width, stride, model->unit_bias, work->vectors, stride, rows,
            model->unit_kernel, width, REGION * width);

    for (size_t at = window.inner; at < window.inner_stop; at++) {
        const float *own = work->vectors + (at - window.outer) * stride;
        float *out = work->regions + (at - window.inner) * width;
        if (at >= REACH && at + REACH < work->length) NAMED(read_region)(model, out, own, 0, REGION - 1);
        else NAMED(read_region)(model, out, own, first_column(at), last_column(at, work->length));
    }
    NAMED(multiply)(
        work->features, model->features, model->feature_bias,
        work->regions, width, window.inner_stop - window.inner,
        model->feature_kernel, width, model->features);
}

TARGET static void NAMED(score)(const Model *model, Work *work, float *logits) {
    const size_t features = model->features;
    const float inverse_root = 1 / sqrtf(work->length ? (float)work->length : 1);
    NAMED(look_up)(model, work);
    sum_scores(model, work);
    memset(work->pooled, 0, 2 * features * sizeof(float));
    for (Window window = {0}; model->width && next_window(&window, work->length);) {
        NAMED(read_window)(model, work, window);
        /* Two vectors at once, so that no sum waits for the last. */
        for (size_t column = 0; column < features; column += 2 * LANES) {
            float *pooled = work->pooled + column;
            Vector maxima[2] = {LOAD(pooled), LOAD(pooled + LANES)}, sums[2] = {SPLAT(0.0f), SPLAT(0.0f)};
            for (size_t at = 0; at < window.inner_stop - window.inner; at++)
                UNROLLED for (int half = 0; half < 2; half++) {
                    const float *values = work->features + at * features + column + half * LANES;
                    Vector value = MAXIMUM(LOAD(values), SPLAT(0.0f));
                    maxima[half] = MAXIMUM(maxima[half], value);
                    sums[half] = ADD(sums[half], value);
                }
            UNROLLED for (int half = 0; half < 2; half++) {
                float *scaled = pooled + features + half * LANES;
                STORE(pooled + half * LANES, maxima[half]);
                STORE(scaled, MULTIPLY_ADD(sums[half], SPLAT(inverse_root), LOAD(scaled)));
            }
        }
    }
    for (size_t label = 0; label < model->labels; label++)
        logits[label] = work->totals[label] * inverse_root + model->ngram_bias[label]
            + NAMED(dot)(work->pooled, model->output_kernel + label * 2 * features, 2 * features);
}

TARGET static void NAMED(find_winners)(const Model *model, Work *work) {
    const size_t features = model->features;
    float *restrict maxima = work->pooled;
    int32_t *restrict winners = work->winners;
    memset(maxima, 0, features * sizeof(float));
    memset(winners, 0, features * sizeof(int32_t));
    for (Window window = {0}; next_window(&window, work->length);) {
        NAMED(read_window)(model, work, window);
        for (size_t at = window.inner; at < window.inner_stop; at++) {
            const float *restrict values = work->features + (at - window.inner) * features;
            for (size_t column = 0; column < features; column++) {
                int wins = values[column] > maxima[column];
                winners[column] = wins ? (int32_t)at : winners[column];
                maxima[column] = wins ? values[column] : maxima[column];
            }
        }
    }
}

/* Adds a window's part of the gradient at each vector, with the units held fixed. */
TARGET static void NAMED(add_gradients)(const Model *model, Work *work, Window window) {
    const size_t width = model->width, features = model->features, stride = (1 + REGION) * width;
    const float *restrict slopes = work->slopes;
    const int32_t *restrict winners = work->winners;
    for (size_t at = window.inner; at < window.inner_stop; at++) {
        float *restrict values = work->features + (at - window.inner) * features;
        for (size_t column = 0; column < features; column++) {
            float slope = slopes[features + column] + (winners[column] == (int32_t)at) * slopes[column];
            values[column] = values[column] > 0 ? slope : 0;
        }
    }
    float *by_region = work->region_gradients;
    NAMED(multiply)(
        by_region, width, work->zeros, work->features, features,
        window.inner_stop - window.inner, model->feature_kernel_t, features, width);
    for (size_t at = window.inner; at < window.inner_stop; at++) {
        const float *own = work->vectors + (at - window.outer) * stride;
        const float *restrict best = work->regions + (at - window.inner) * width;
        float *restrict slope = by_region + (at - window.inner) * width;
        for (int offset = first_column(at); offset <= last_column(at, work->length); offset++) {
            const float *restrict unit = own + (1 + offset) * width;
            const float *restrict neighbour = own + (offset - REACH) * (ptrdiff_t)stride;
            float *restrict gradient = work->gradients + (at + offset - REACH) * width;
            for (size_t column = 0; column < width; column++) {
                /* Of equal products, the first takes it all. */
                float taken = unit[column] * neighbour[column] >= best[column] ? slope[column] : 0;
                gradient[column] += taken * unit[column];
                slope[column] -= taken;
            }
        }
    }
}

/* The region branch's part of `weights` and of the n-grams' shares: gradient times input. */
TARGET static void NAMED(attribute_regions)(
    const Model *model, Work *work, const float *direction, float inverse_root, float *weights
) {
    const size_t width = model->width, features = model->features, group = model->group;
    memset(work->slopes, 0, 2 * features * sizeof(float));
    for (size_t label = 0; label < model->labels; label++)
        for (size_t column = 0; column < 2 * features; column++)
            work->slopes[column] += model->output_kernel[label * 2 * features + column]
                * direction[label] * (column < features ? 1 : inverse_root);
    NAMED(find_winners)(model, work);
    memset(work->gradients, 0, work->length * width * sizeof(float));
    for (Window window = {0}; next_window(&window, work->length);) {
        /* A text of one window is still there from finding the winners. */
        if (window.inner || window.inner_stop < work->length) NAMED(read_window)(model, work, window);
        NAMED(add_gradients)(model, work, window);
    }
    for (size_t first = 0; first < work->length; first += WINDOW) {
        size_t rows = work->length - first < WINDOW ? work->length - first : WINDOW;
        NAMED(multiply)(
            work->counts, count_width(model), work->zeros,
            work->gradients + first * width, width, rows,
            model->count_kernel_t, width, count_width(model));
        for (size_t at = first; at < first + rows; at++) {
            weights[at] = NAMED(dot)(work->character_rows[at], work->gradients + at * width, width);
            for (size_t kind = 1; kind < KINDS; kind++) {
                size_t id = (size_t)work->ids[at * KINDS + kind];
                const float *values = model->ngram_table + id * ngram_stride(model) + model->labels;
                const float *slopes = work->counts + (at - first) * count_width(model) + kind * group;
                for (size_t column = 0; column < group; column++)
                    work->shares[at * KINDS + kind] += values[column] * slopes[column];
            }
        }
    }
}

/* What each character adds to `logits @ direction`, as in attribution.py. */
TARGET static void NAMED(attribute)(
    const Model *model, Work *work, const float *direction, float *weights
) {
    const float inverse_root = 1 / sqrtf(work->length ? (float)work->length : 1);
    NAMED(look_up)(model, work);
    count_repeats(work);
    for (size_t at = 0; at < work->length * KINDS; at++) {
        const float *scores = model->ngram_table + (size_t)work->ids[at] * ngram_stride(model);
        float score = 0;
        for (size_t label = 0; label < model->labels; label++) score += scores[label] * direction[label];
        int32_t repeats = work->ids[at] ? work->set_counts[set_slot(work, work->ids[at])] : 1;
        work->shares[at] = score * inverse_root / (float)repeats;
    }
    memset(weights, 0, work->length * sizeof(float));
    if (model->width) NAMED(attribute_regions)(model, work, direction, inverse_root, weights);
    spread_shares(model, work, weights);
}

#undef NAMED
#undef TARGET
#undef Vector
#undef LANES
#undef TILE
#undef LOAD
#undef STORE
#undef SPLAT
#undef ADD
#undef MULTIPLY
#undef MULTIPLY_ADD
#undef MAXIMUM
#undef MATCHING_ID
