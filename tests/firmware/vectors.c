/* The compact tier's fastest loops against its portable ones, at every tail length and against guard
 * regions. On a Cortex-M55, those are Helium's. */
#include "guarded.h"

enum { MOST = 35, ROWS = 6 };
static float expected[GUARDED_BYTES / 4];

static float *random_floats(kl_rng *rng, int which, size_t len) {
    CALL(kl_uniform_f32, rng, -1, 1, KL_VIEW_MUT_AT(f32, LAST(float, which, len), len, len));
    return LAST(float, which, len);
}

/* Each result is within so many roundings of 1, or with a negative count, of itself. */
static void compare(const float *actual, size_t len, float roundings) {
    for (size_t at = 0; at < len; at++) {
        const float size = expected[at] < 0 ? -expected[at] : expected[at];
        const float bound = 0x1p-23f * (roundings < 0 ? -roundings * size : roundings) + 0x1p-125f;
        const float error = actual[at] - expected[at];
        CHECK(actual[at] == expected[at] || (-bound <= error && error <= bound) || (is_nan(actual[at]) && is_nan(size)));
    }
}

/* The output is the last argument, and starts as 0.5. */
#define BOTH(roundings, rows, width, function, ...)                                                \
    do {                                                                                           \
        float *actual = LAST(float, 2, (rows) * (width));                                          \
        for (size_t at = 0; at < (rows) * (width); at++) actual[at] = expected[at] = 0.5f;         \
        CALL(function, KL_PORTABLE, __VA_ARGS__, KL_ROWS_MUT(f32, expected, rows, width));         \
        CALL(function, KL_FASTEST, __VA_ARGS__, KL_ROWS_MUT(f32, actual, rows, width));            \
        compare(actual, (rows) * (width), roundings);                                              \
    } while (0)
#define X(rows, width) KL_ROWS(f32, x + ROWS * len - (rows) * (width), rows, width)

static void sums(kl_rng *rng, const kl_graph *graph, size_t len) {
    static const uint32_t src[] = {5, 0, 2, 2}, dst[] = {1, 5, 1, 0};
    const size_t depth = len % 8 < len ? len % 8 : len, rows = 1 + len % ROWS;
    const float *x = random_floats(rng, 0, ROWS * len), *w = random_floats(rng, 1, 8 * len) + 8 * len;
    BOTH(80, rows, len, kl_compact_linear_f32, X(rows, depth), w - depth * len, len % 2 ? w - len : NULL, 0);
    BOTH(1300, ROWS, 5, kl_compact_linear_f32, X(ROWS, len), w - 5 * len, w - 5, 1);
    BOTH(50, 1, len, kl_compact_pool_f32, KL_REDUCE_SUM, X(ROWS, len));
    BOTH(20, ROWS, len, kl_compact_sum_edges_f32, 4, src, dst, len % 2 ? w - 4 : NULL, 1, 0.5f, X(ROWS, len));
    const float *weights = random_floats(rng, 1, NUM_EDGES);
    BOTH(500, NUM_DST, len, kl_compact_aggregate_f32, graph, KL_REDUCE_SUM, X(NUM_SRC, len), weights, 1);
    BOTH(50, NUM_DST, len, kl_compact_aggregate_f32, graph, KL_REDUCE_MEAN, X(NUM_SRC, len), NULL, 0);
}

static void elements(kl_rng *rng, size_t len) {
    static const uint32_t specials[] = {0x7fc00000, 0xffc00000, 0x7f800000, 0xff800000, 0x80000000, 0};
    float *x = random_floats(rng, 0, ROWS * len);
    const float *w = random_floats(rng, 1, len);
    for (size_t at = 0; at < ROWS * len; at++) x[at] *= at % 3 ? (float)(at % 100) : 0.001f;
    memcpy(&x[(ROWS - 1) * len + len / 2], &specials[len % KL_LEN(specials)], 4);
    for (kl_op op = KL_OP_ADD; op <= KL_OP_DIV; op++) {
        BOTH(0, ROWS, len, kl_compact_binary_f32, op, X(ROWS, len), KL_ROWS(f32, w, 1, len));
        BOTH(0, ROWS, len, kl_compact_binary_f32, op, X(ROWS, len), KL_ROWS(f32, w, 1, 1));
    }
    BOTH(0, 1, len, kl_compact_axpy_f32, 0.3f, X(1, len));
    for (kl_activation kind = KL_RELU; kind <= KL_TANH; kind++)
        BOTH(kind < KL_ELU ? 0 : -4, ROWS, len, kl_compact_activate_f32, kind, 0.2f, X(ROWS, len));
}

static void run_all(void) {
    static const uint32_t indptr[] = {0, 3, 3, 20, NUM_EDGES};
    static uint32_t src[NUM_EDGES];
    kl_rng rng = seeded();
    kl_graph graphs[2] = {sample_graph()};
    for (size_t at = 0; at < NUM_EDGES; at++) src[at] = at % NUM_SRC;
    CALL(kl_graph_from_csr, &graphs[1], NUM_SRC, NUM_DST, NUM_EDGES, indptr, src, NULL, NULL, 0);
    for (size_t len = 1; len <= MOST; len++) {
        sums(&rng, &graphs[len % 2], len);
        elements(&rng, len);
    }
}

int main(void) {
#if __ARM_FEATURE_MVE & 2
    CHECK(strcmp(kl_backend_name(), "helium") == 0);
#elif __ARM_FEATURE_DSP
    CHECK(strcmp(kl_backend_name(), "dsp") == 0);
#endif
    raise_guards();
    run_keeping_registers(run_all);
    return 0;
}
