/* bushu.classify.runtime._kernel: the default and linear models, from text to logits.
 *
 * It trusts no argument. Every array is checked against the sizes and then copied, and the work
 * runs without the GIL on memory that only this call holds.
 */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdlib.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#include "instructions.h"

#define MAX_SIZE 8192
#ifndef ALIGNMENT
/* The fuzzer sets this to 1, so that a block has no slack in which to miss a stray read. */
#define ALIGNMENT 64
#endif
#define CAPSULE "bushu.classify.runtime._kernel.Model"
#define LENGTH_OF(array) (sizeof(array) / sizeof *(array))

/* Blocks of zeros that are freed together. After one failure, every later block fails too. */
typedef struct {
    void *blocks[24];
    size_t count;
    int failed;
} Arena;

static void *allocate(Arena *arena, size_t count, size_t size) {
    int fits = !arena->failed && arena->count < LENGTH_OF(arena->blocks) && count < SIZE_MAX / 2 / size;
    char *block = fits ? calloc(count * size + ALIGNMENT - 1 + !count, 1) : NULL;
    if (!block) {
        if (!arena->failed) PyErr_NoMemory();
        arena->failed = 1;
        return NULL;
    }
    arena->blocks[arena->count++] = block;
    return block + (-(uintptr_t)block & (ALIGNMENT - 1));
}

static void release(Arena *arena) {
    while (arena->count) free(arena->blocks[--arena->count]);
}

static int refuse(Arena *arena, const char *what) {
    if (!arena->failed) PyErr_Format(PyExc_ValueError, "%s does not fit the model", what);
    arena->failed = 1;
    return 0;
}

/* For a table that is read at random, where small pages would each miss the TLB. */
static void *allocate_table(Arena *arena, size_t count, size_t size) {
#if defined(MADV_HUGEPAGE) && ALIGNMENT > 1
    const size_t page = (size_t)1 << 21;
    if (count > page / size && count < SIZE_MAX / 4 / size) {
        char *block = allocate(arena, count * size + page, 1);
        if (!block) return NULL;
        block += -(uintptr_t)block & (page - 1);
        /* The tail keeps small pages, so that no more is resident than is used. */
        madvise(block, count * size / page * page, MADV_HUGEPAGE);
        return block;
    }
#endif
    return allocate(arena, count, size);
}

/* A copy of exactly `count` items, followed by `spare` zeros. */
static void *copy_of(Arena *arena, PyObject *array, const char *name, size_t count, size_t size, size_t spare) {
    Py_buffer view;
    if (arena->failed) return NULL;
    if (!array || PyObject_GetBuffer(array, &view, PyBUF_SIMPLE) < 0) {
        refuse(arena, name);
        return NULL;
    }
    void *copy = NULL;
    if ((size_t)view.len % size || (size_t)view.len / size != count) refuse(arena, name);
    else if ((copy = allocate_table(arena, count + spare, size)) && count) memcpy(copy, view.buf, count * size);
    PyBuffer_Release(&view);
    return copy;
}

typedef struct {
    Model model;
    const Instructions *instructions;
    Arena arena;
} Loaded;

static void free_loaded(Loaded *loaded) {
    release(&loaded->arena);
    free(loaded);
}

static void free_capsule(PyObject *capsule) { free_loaded(PyCapsule_GetPointer(capsule, CAPSULE)); }

static int sizes_fit(const Model *model, size_t ngrams) {
    int is_linear = !model->width && !model->features && !model->group && !model->row_width;
    int has_regions = model->width && model->features && model->group
        && model->width <= MAX_SIZE && model->features <= MAX_SIZE && model->group <= MAX_SIZE
        && model->width % BLOCK == 0 && model->features % BLOCK == 0
        && (model->row_width == model->width || model->row_width == (1 + REGION) * model->width);
    return (is_linear || has_regions) && model->labels && model->labels <= MAX_SIZE
        && model->characters <= CODES && ngrams >= FIRST_ID && ngrams < INT32_MAX;
}

static void index_keys(Loaded *loaded, PyObject *array, size_t count) {
    Model *model = &loaded->model;
    const uint32_t *keys = copy_of(&loaded->arena, array, "keys", count, sizeof *keys, 0);
    model->bucket_count = count / (BUCKET / 2) + 1;
    model->buckets = allocate_table(&loaded->arena, model->bucket_count + MAX_PROBES, sizeof(Bucket));
    for (size_t at = 0; !loaded->arena.failed && at < count; at++)
        if (keys[at] != NO_NGRAM && !insert_key(model, keys[at], (int32_t)at + FIRST_ID))
            refuse(&loaded->arena, "keys");
}

static void check_tables(Loaded *loaded) {
    const Model *model = &loaded->model;
    int fits = 1;
    for (size_t code = 0; code < SPELLED_CODES; code++)
        for (int part = 0; part < 3; part++) fits &= (model->spellings[code] >> 21 * part & 0x1FFFFF) < CODES;
    for (size_t code = 0; model->width && code < CODES; code++)
        fits &= model->rows[code] < (int32_t)model->characters;
    if (!fits) refuse(&loaded->arena, "a table of characters");
}

static PyObject *load(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *name;
    PyObject *arrays;
    Py_ssize_t labels, group, width, features, row_width, characters, ngrams;
    if (!PyArg_ParseTuple(arguments, "s(nnnnnnn)O!", &name, &labels, &group, &width, &features,
                          &row_width, &characters, &ngrams, &PyDict_Type, &arrays))
        return NULL;
    Loaded *loaded = calloc(1, sizeof *loaded);
    if (!loaded) return PyErr_NoMemory();
    Arena *arena = &loaded->arena;
    Model *model = &loaded->model;
    *model = (Model){labels, group, width, features, row_width, characters, ngrams};
    for (size_t at = 0; at < LENGTH_OF(INSTRUCTIONS); at++)
        if (!strcmp(INSTRUCTIONS[at].name, name) && INSTRUCTIONS[at].is_supported())
            loaded->instructions = INSTRUCTIONS + at;
    if (!loaded->instructions || !sizes_fit(model, ngrams)) refuse(arena, "a size");

#define COPY(field, count, spare) model->field = copy_of( \
    arena, PyDict_GetItemString(arrays, #field), #field, count, sizeof *model->field, spare)
    COPY(spellings, SPELLED_CODES, 0);
    COPY(classes, CODES, 0);
    COPY(rows, model->width ? CODES : 0, 0);
    COPY(ngram_table, ngrams * ngram_stride(model), CHUNK);
    COPY(ngram_bias, model->labels, 0);
    COPY(character_table, model->characters * model->row_width, 0);
    COPY(count_kernel, KINDS * model->group * model->row_width, 0);
    COPY(unit_kernel, model->width * REGION * model->width, 0);
    COPY(unit_bias, REGION * model->width, 0);
    COPY(feature_kernel, model->width * model->features, 0);
    COPY(feature_bias, model->features, 0);
    COPY(output_kernel, model->labels * 2 * model->features, 0);
    COPY(feature_kernel_t, model->features * model->width, 0);
    COPY(count_kernel_t, model->width * count_width(model), 0);
#undef COPY
    index_keys(loaded, PyDict_GetItemString(arrays, "keys"), (size_t)ngrams - FIRST_ID);
    if (!arena->failed) check_tables(loaded);

    PyObject *capsule = arena->failed ? NULL : PyCapsule_New(loaded, CAPSULE, free_capsule);
    if (!capsule) free_loaded(loaded);
    return capsule;
}

/* The texts of one call, end to end. One that is too long has no characters here. */
typedef struct {
    size_t count, longest;
    uint32_t *codes;
    size_t *starts; /* [count + 1] */
    char *is_too_long;
} Texts;

static Texts copy_texts(Arena *arena, PyObject *tuple) {
    Texts texts = {(size_t)PyTuple_Size(tuple)};
    texts.starts = allocate(arena, texts.count + 1, sizeof *texts.starts);
    texts.is_too_long = allocate(arena, texts.count, 1);
    for (size_t at = 0; !arena->failed && at < texts.count; at++) {
        Py_ssize_t length = PyUnicode_GetLength(PyTuple_GetItem(tuple, at));
        arena->failed = length < 0;
        texts.is_too_long[at] = length > MAX_LENGTH;
        size_t kept = length < 0 || length > MAX_LENGTH ? 0 : (size_t)length;
        texts.starts[at + 1] = texts.starts[at] + kept;
        if (kept > texts.longest) texts.longest = kept;
    }
    if (!arena->failed) texts.codes = allocate(arena, texts.starts[texts.count], sizeof *texts.codes);
    for (size_t at = 0; !arena->failed && at < texts.count; at++) {
        Py_ssize_t length = texts.starts[at + 1] - texts.starts[at];
        if (length && !PyUnicode_AsUCS4(PyTuple_GetItem(tuple, at), texts.codes + texts.starts[at], length, 0))
            arena->failed = 1;
    }
    return texts;
}

static Work make_work(Arena *arena, const Model *model, size_t length, int for_attribution) {
    const size_t width = model->width, features = model->features, set = (size_t)1 << set_bits(length);
    const size_t widest = (1 + REGION) * width + features + count_width(model);
    Work work = {0};
#define ROOM(field, count) work.field = allocate(arena, count, sizeof *work.field)
    ROOM(codes, length + 1);
    ROOM(singles, length + 3);
    ROOM(hashes, length * KINDS);
    ROOM(ids, length * KINDS);
    ROOM(places, length * KINDS);
    ROOM(met, model->ngrams / 64 + 1);
    ROOM(character_rows, length);
    ROOM(totals, model->labels + CHUNK);
    ROOM(terms, WINDOW * KINDS * model->group);
    ROOM(term_stops, WINDOW);
    ROOM(vectors, WINDOW * (1 + REGION) * width);
    ROOM(regions, WINDOW * width);
    ROOM(features, WINDOW * features);
    ROOM(pooled, 2 * features);
    ROOM(zeros, widest);
    if (for_attribution) {
        ROOM(set_ids, set);
        ROOM(set_counts, set);
        ROOM(counts, WINDOW * count_width(model));
        ROOM(slopes, 2 * features);
        ROOM(winners, features);
        ROOM(region_gradients, WINDOW * width);
        ROOM(gradients, (length + WINDOW) * width);
        ROOM(shares, length * KINDS);
    }
#undef ROOM
    return work;
}

static Extra copy_extra(Arena *arena, const Model *model, PyObject *codes, PyObject *table) {
    Py_ssize_t count = arena->failed ? 0 : PyObject_Length(codes);
    if (count < 0 || count > CODES) refuse(arena, "the extra characters");
    Extra extra = {.count = count};
    extra.codes = copy_of(arena, codes, "the extra codes", count, sizeof *extra.codes, 0);
    extra.table = copy_of(arena, table, "the extra rows", count * model->row_width, sizeof(float), 0);
    return extra;
}

/* Puts a text into `work`. Returns 0 if Python must normalise it or find its characters. */
static int take_text(const Model *model, const Texts *texts, size_t at, int is_raw, const Extra *extra, Work *work) {
    const uint32_t *codes = texts->codes + texts->starts[at];
    work->length = texts->starts[at + 1] - texts->starts[at];
    if (texts->is_too_long[at]) return 0;
    if (!is_raw) memcpy(work->codes, codes, work->length * sizeof *codes);
    else if (!normalise(model, codes, work->length, work)) return 0;
    return find_characters(model, extra, work);
}

static PyObject *score(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule, *tuple, *extra_codes, *extra_table;
    int is_raw;
    if (!PyArg_ParseTuple(arguments, "OO!pOO", &capsule, &PyTuple_Type, &tuple, &is_raw, &extra_codes, &extra_table))
        return NULL;
    const Loaded *loaded = PyCapsule_GetPointer(capsule, CAPSULE);
    if (!loaded) return NULL;
    const Model *model = &loaded->model;
    Arena arena = {0};
    Texts texts = copy_texts(&arena, tuple);
    Extra extra = copy_extra(&arena, model, extra_codes, extra_table);
    /* A spelling may have three characters. */
    size_t longest = is_raw ? 3 * texts.longest : texts.longest;
    Work work = make_work(&arena, model, longest < MAX_LENGTH ? longest : MAX_LENGTH, 0);
    float *logits = allocate(&arena, texts.count, model->labels * sizeof *logits);
    int32_t *counts = allocate(&arena, texts.count, COUNTS * sizeof *counts);
    PyObject *result = NULL;
    if (!arena.failed) {
        Py_BEGIN_ALLOW_THREADS
        for (size_t at = 0; at < texts.count; at++) {
            counts[at * COUNTS + LENGTH] = -1;
            if (!take_text(model, &texts, at, is_raw, &extra, &work)) continue;
            count_characters(model, &work, counts + at * COUNTS);
            loaded->instructions->score(model, &work, logits + at * model->labels);
        }
        Py_END_ALLOW_THREADS
        result = Py_BuildValue(
            "y#y#", (char *)logits, (Py_ssize_t)(texts.count * model->labels * sizeof *logits),
            (char *)counts, (Py_ssize_t)(texts.count * COUNTS * sizeof *counts));
    }
    release(&arena);
    return result;
}

static PyObject *attribute(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule, *tuple, *array, *extra_codes, *extra_table;
    if (!PyArg_ParseTuple(arguments, "OO!OOO", &capsule, &PyTuple_Type, &tuple, &array, &extra_codes, &extra_table))
        return NULL;
    const Loaded *loaded = PyCapsule_GetPointer(capsule, CAPSULE);
    if (!loaded) return NULL;
    const Model *model = &loaded->model;
    Arena arena = {0}, room = {0};
    Texts texts = copy_texts(&arena, tuple);
    Extra extra = copy_extra(&arena, model, extra_codes, extra_table);
    const float *directions = copy_of(&arena, array, "the directions", texts.count * model->labels, sizeof(float), 0);
    size_t total = arena.failed ? 0 : texts.starts[texts.count];
    float *weights = allocate(&arena, total, sizeof *weights);
    room.failed = arena.failed;
    Work work = make_work(&room, model, texts.longest, 1);
    PyObject *result = NULL;
    if (!room.failed) {
        Py_BEGIN_ALLOW_THREADS
        for (size_t at = 0; at < texts.count; at++)
            if (take_text(model, &texts, at, 0, &extra, &work))
                loaded->instructions->attribute(model, &work, directions + at * model->labels, weights + texts.starts[at]);
        Py_END_ALLOW_THREADS
        result = PyBytes_FromStringAndSize((char *)weights, total * sizeof *weights);
    }
    release(&arena);
    release(&room);
    return result;
}

static PyObject *instructions(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    PyObject *names = PyList_New(0);
    for (size_t at = 0; names && at < LENGTH_OF(INSTRUCTIONS); at++) {
        if (!INSTRUCTIONS[at].is_supported()) continue;
        PyObject *name = PyUnicode_FromString(INSTRUCTIONS[at].name);
        if (!name || PyList_Append(names, name) < 0) Py_CLEAR(names);
        Py_XDECREF(name);
    }
    return names;
}

static PyMethodDef METHODS[] = {
    {"instructions", instructions, METH_NOARGS, "The vector instructions at hand, quickest first."},
    {"load", load, METH_VARARGS, "load(instructions, sizes, arrays) -> model"},
    {"score", score, METH_VARARGS, "score(model, texts, is_raw, extra_codes, extra_rows) -> logits, counts"},
    {"attribute", attribute, METH_VARARGS, "attribute(model, texts, directions, extra_codes, extra_rows) -> weights"},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef MODULE = {PyModuleDef_HEAD_INIT, "_kernel", NULL, 0, METHODS};

PyMODINIT_FUNC PyInit__kernel(void) { return PyModule_Create(&MODULE); }
