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
        if (!bucket->ids[BUCKET - 1] || id) return id;
    }
}

/* Fills in the text's ids, and the sums of their scores. */
TARGET static void NAMED(look_up)(const Model *model, Work *work) {
    hash_ngrams(model, work);
    /* Each hash is read before its place is written, so the ids that are found can go there. */
    int32_t *found = (int32_t *)work->hashes;
    size_t count = 0;
    for (size_t at = 0; at < work->length * KINDS; at++) {
        int32_t id = NAMED(find_id)(model, work->hashes[at]);
        PREFETCH(model->ngram_table + (size_t)id * ngram_stride(model));
        work->ids[at] = found[count] = id;
        count += id != 0;
    }
    sum_scores(model, work, found, count);
}

/* out = starts + left @ right, for rows in whole tiles. With no `starts`, each is `bias`. */
TARGET static void NAMED(multiply)(
    float *out, size_t out_stride, const float *const *starts, const float *bias,
    const float *left, size_t left_stride, size_t rows,
    const float *right, size_t depth, size_t columns
) {
    for (size_t row = 0; row < rows; row += TILE)
        for (size_t column = 0; column < columns; column += 2 * LANES) {
            Vector low[TILE], high[TILE];
            UNROLLED for (int at = 0; at < TILE; at++) {
                const float *start = starts && row + at < rows ? starts[row + at] : bias;
                low[at] = LOAD(start + column);
                high[at] = LOAD(start + column + LANES);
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

TARGET INLINE void NAMED(gather_counts)(const Model *model, Work *work, size_t first, size_t stop) {
    const size_t group = model->group, stride = ngram_stride(model);
    const float *table = model->ngram_table + model->labels;
    for (size_t at = first; at < stop; at++) {
        float *counts = work->counts + (at - first) * count_width(model);
        /* What a chunk copies beyond its group, the next group writes over. */
        for (size_t done = 0; group <= CHUNK && done < KINDS; done++)
            memcpy(counts + done * group, table + (size_t)work->ids[at * KINDS + done] * stride, CHUNK * sizeof(float));
        for (size_t kind = 0; group > CHUNK && kind < KINDS; kind++)
            for (size_t done = 0; done < group; done += CHUNK)
                memcpy(counts + kind * group + done, table + (size_t)work->ids[at * KINDS + kind] * stride + done, CHUNK * sizeof(float));
    }
}

/* The regions and features, before ReLU, of a window's inner positions. */
TARGET static void NAMED(read_window)(const Model *model, Work *work, Window window) {
    const size_t width = model->width, stride = (1 + REGION) * width;
    const size_t rows = window.outer_stop - window.outer;
    NAMED(gather_counts)(model, work, window.outer, window.outer_stop);
    NAMED(multiply)(
        work->vectors, stride, work->character_rows + window.outer, work->zeros,
        work->counts, count_width(model), rows,
        model->count_kernel, KINDS * model->group, model->row_width);
    if (model->row_width == width)
        NAMED(multiply)(
            work->vectors + width, stride, NULL, model->unit_bias, work->vectors, stride, rows,
            model->unit_kernel, width, REGION * width);

    for (size_t at = window.inner; at < window.inner_stop; at++) {
        const float *own = work->vectors + (at - window.outer) * stride, *units = own + width;
        const int low = first_column(at), high = last_column(at, work->length);
        for (size_t column = 0; column < width; column += LANES) {
            Vector best = SPLAT(-INFINITY);
            UNROLLED for (int offset = 0; offset < REGION; offset++)
                if (low <= offset && offset <= high) {
                    const float *neighbour = own + (offset - REACH) * (ptrdiff_t)stride;
                    Vector unit = LOAD(units + offset * width + column);
                    best = MAXIMUM(best, MULTIPLY(unit, LOAD(neighbour + column)));
                }
            STORE(work->regions + (at - window.inner) * width + column, best);
        }
    }
    NAMED(multiply)(
        work->features, model->features, NULL, model->feature_bias,
        work->regions, width, window.inner_stop - window.inner,
        model->feature_kernel, width, model->features);
}

TARGET static void NAMED(score)(const Model *model, Work *work, float *logits) {
    const size_t features = model->features;
    const float inverse_root = 1 / sqrtf(work->length ? (float)work->length : 1);
    NAMED(look_up)(model, work);
    memset(work->pooled, 0, 2 * features * sizeof(float));
    for (Window window = {0}; model->width && next_window(&window, work->length);) {
        NAMED(read_window)(model, work, window);
        for (size_t column = 0; column < features; column += LANES) {
            Vector maxima = LOAD(work->pooled + column), sums = SPLAT(0.0f);
            for (size_t at = 0; at < window.inner_stop - window.inner; at++) {
                Vector value = MAXIMUM(LOAD(work->features + at * features + column), SPLAT(0.0f));
                maxima = MAXIMUM(maxima, value);
                sums = ADD(sums, value);
            }
            float *scaled = work->pooled + features + column;
            STORE(work->pooled + column, maxima);
            STORE(scaled, MULTIPLY_ADD(sums, SPLAT(inverse_root), LOAD(scaled)));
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
        by_region, width, NULL, work->zeros, work->features, features,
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
            work->counts, count_width(model), NULL, work->zeros,
            work->gradients + first * width, width, rows,
            model->count_kernel_t, width, count_width(model));
        for (size_t at = first; at < first + rows; at++) {
            weights[at] = NAMED(dot)(work->character_rows[at], work->gradients + at * width, width);
            for (size_t kind = 0; kind < KINDS; kind++) {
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
