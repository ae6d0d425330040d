/* The compact tier, whose portable loops must give the host's bits: at every tail length, with gaps
 * between rows, with NaN and infinities, and with sums long enough to be carried. */
#define PAINTED_WORDS 400
#include "harness.h"

enum { ROWS = 6, MOST = 19, STRIDE = MOST + 2, LONG = 300 };
static float x[NUM_EDGES * STRIDE], w[LONG * 5], out[NUM_EDGES * STRIDE];
static uint32_t digest;

#define X(rows, width) (&(const kl_rows_f32){x, rows, width, stride})
#define Y(rows, width) (&(const kl_rows_mut_f32){out, rows, width, stride})

/* Adds all of `out` to the digest, gaps included. */
static void note(void) {
    for (size_t at = 0; at < KL_LEN(out); at++) {
        uint32_t bits;
        memcpy(&bits, &out[at], sizeof bits);
        digest = (digest ^ (bits << 1 > 0xff000000 ? 1 : bits)) * 16777619 + (digest >> 16);
    }
}
#define NOTE(...)                                                                                  \
    do {                                                                                           \
        CALL(__VA_ARGS__);                                                                         \
        note();                                                                                    \
    } while (0)

static void report(const char *label, size_t width) {
    printf("exact %s:%d %08lx\n", label, (int)width, (unsigned long)digest);
}

static void sweep(const kl_graph *graph, size_t width, size_t stride) {
    static const uint32_t src[] = {4, 0, 2, 2, 5, 1}, dst[] = {1, 3, 1, 0, 1, 3};
    const size_t rows = 1 + width % ROWS, depth = width * 7 % 11;
    const kl_reduce reduce = KL_REDUCE_SUM + width % 4;
    NOTE(kl_compact_linear_f32, KL_PORTABLE, X(ROWS, depth > stride ? 1 : depth), w, w + 9, 1,
         Y(ROWS, width));
    NOTE(kl_compact_linear_f32, KL_PORTABLE, X(rows, width), w, NULL, 0, Y(rows, width));
    NOTE(kl_compact_linear_activate_f32, KL_PORTABLE, X(rows, width), w, w, KL_TANH, 0, Y(rows, 1));
    report("linear", width);
    for (kl_reduce by = KL_REDUCE_SUM; by <= KL_REDUCE_MAX; by++) {
        NOTE(kl_compact_aggregate_f32, KL_PORTABLE, graph, by, X(NUM_SRC, width), NULL, 0,
             Y(NUM_DST, width));
        NOTE(kl_compact_aggregate_f32, KL_PORTABLE, graph, by, X(NUM_SRC, width), w, 2 - width % 2,
             Y(NUM_DST, width));
        NOTE(kl_compact_pool_f32, KL_PORTABLE, by, X(rows, width), Y(1, width));
        NOTE(kl_compact_reduce_features_f32, KL_PORTABLE, by, X(rows, width),
             Y(rows, 2 - width % 2));
    }
    report("reductions", width);
    uint32_t counts[NUM_DST] = {0};
    NOTE(kl_compact_sum_edges_f32, KL_PORTABLE, 6, src, dst, w, 2 - width % 2, 0, X(ROWS, width),
         Y(NUM_DST, width));
    NOTE(kl_compact_sum_edges_f32, KL_PORTABLE, 6, src, dst, NULL, 0, 1.5f, X(ROWS, width),
         Y(ROWS, width));
    NOTE(kl_compact_gather_f32, X(ROWS, width), src, Y(6, width));
    NOTE(kl_compact_scatter_f32, KL_PORTABLE, reduce, X(6, width), dst, counts, Y(NUM_DST, width));
    NOTE(kl_compact_finish_scatter_f32, reduce, counts, Y(NUM_DST, width));
    report("edges", width);
    NOTE(kl_compact_softmax_f32, KL_PORTABLE, X(rows, width), Y(rows, width));
    NOTE(kl_compact_edge_softmax_f32, KL_PORTABLE, graph, X(NUM_EDGES, width), Y(NUM_EDGES, width));
    for (kl_activation kind = KL_RELU; kind <= KL_SOFTPLUS; kind++)
        NOTE(kl_compact_activate_f32, KL_PORTABLE, kind, 0.2f, X(rows, width), Y(rows, width));
    for (kl_function function = KL_EXP; function <= KL_CLAMP; function++)
        NOTE(kl_compact_unary_f32, KL_PORTABLE, function, 0, 0.5f, X(rows, width), Y(rows, width));
    NOTE(kl_compact_log_softmax_f32, KL_PORTABLE, X(rows, width), Y(rows, width));
    NOTE(kl_compact_layer_norm_f32, KL_PORTABLE, X(rows, width), w, w + 1, 1e-5f, Y(rows, width));
    report("activations", width);
    uint32_t near[NUM_EDGES * 3];
    NOTE(kl_compact_knn_f32, KL_FASTEST, X(NUM_EDGES, width), NULL, near,
         KL_ROWS_MUT(f32, out, NUM_EDGES, 3));
    REPORT_EXACT(near);
    for (kl_op op = KL_OP_ADD; op <= KL_OP_DIV; op++) {
        NOTE(kl_compact_binary_f32, KL_PORTABLE, op, X(rows, width), KL_ROWS(f32, w, 1, width),
             Y(rows, width));
        NOTE(kl_compact_binary_f32, KL_PORTABLE, op, X(rows, width), KL_ROWS(f32, w, rows, 1),
             Y(rows, width));
        NOTE(kl_compact_binary_f32, KL_PORTABLE, op, KL_ROWS(f32, w, 1, 1), X(rows, width),
             Y(rows, width));
    }
    NOTE(kl_compact_extremum_f32, KL_PORTABLE, KL_REDUCE_MAX, X(rows, width), KL_ROWS(f32, w, 1, 1),
         Y(rows, width));
    for (kl_logic op = KL_EQUAL; op <= KL_MASK; op++)
        NOTE(kl_compact_logic_f32, KL_PORTABLE, op, KL_ROWS(f32, w, 1, width), X(rows, width),
             Y(rows, width));
    NOTE(kl_compact_axpy_f32, KL_PORTABLE, 0.3f, X(rows, width), Y(rows, width));
    NOTE(kl_compact_copy_f32, X(1, width), Y(rows, width));
    NOTE(kl_compact_copy_f32, X(rows, 1), Y(rows, width));
    report("arithmetic", width);
}

static void lists(void) {
    static const float flags[] = {0, 2.5f, -0.0f, -3, 1};
    const size_t stride = STRIDE;
    uint32_t kept[5], counted[6], picked[3];
    size_t len;
    CALL(kl_compact_nonzero_f32, 5, flags, kept, &len);
    CALL(kl_compact_count_up, 3, 2, 6, counted);
    CALL(kl_compact_gather_indices, 6, counted, len, kept, picked);
    CHECK(len == 3 && picked[0] == 2 && picked[1] == 3 && picked[2] == 3);
    CALL(kl_compact_check_indices, 3, picked, 4);
    EXPECT(KL_ERR_INDEX_OUT_OF_RANGE, kl_compact_check_indices, 3, picked, 3);
    EXPECT(KL_ERR_OVERLAP, kl_compact_gather_indices, 6, counted, 3, kept, counted + 3);
    NOTE(kl_compact_gather_columns_f32, X(2, 4), picked, Y(2, 3));
    NOTE(kl_compact_put_f32, X(3, 5), picked, Y(4, 5));
    NOTE(kl_compact_scatter_f32, KL_PORTABLE, KL_REDUCE_MAX, X(3, 5), picked, NULL, Y(4, 5));
    NOTE(kl_compact_from_indices_f32, counted, Y(2, 3));
    CALL(kl_compact_to_indices_f32, KL_ROWS(f32, flags, 1, 5), kept);
    CHECK(kept[1] == 2 && kept[2] == 0 && kept[3] == UINT32_MAX);
    report("lists", len);

    kl_array arrays[] = {{out, 4, 0}, {x, 4, 1}, {x, 4, 1}, {w, 9, 0}, {w + 1, 2, 0}, {NULL, 0, 0}};
    CALL(kl_compact_check_arrays, 6, 2, arrays);
    EXPECT(KL_ERR_OVERLAP, kl_compact_check_arrays, 6, 3, arrays);
    arrays[2].data = x + 3;
    EXPECT(KL_ERR_OVERLAP, kl_compact_check_arrays, 6, 2, arrays);
    arrays[2].data = NULL;
    EXPECT(KL_ERR_NULL, kl_compact_check_arrays, 6, 2, arrays);
}

static void long_sums(void) {
    static const uint32_t row[] = {0, LONG}, src[LONG];
    const size_t stride = STRIDE;
    kl_graph hub;
    CALL(kl_graph_from_csr, &hub, 1, 1, LONG, row, src, NULL, NULL, 0);
    NOTE(kl_compact_linear_f32, KL_PORTABLE, KL_ROWS(f32, w, 5, LONG), w, x, 1, Y(5, 5));
    NOTE(kl_compact_pool_f32, KL_PORTABLE, KL_REDUCE_MEAN, KL_ROWS(f32, w, LONG, 5), Y(1, 5));
    NOTE(kl_compact_reduce_features_f32, KL_PORTABLE, KL_REDUCE_SUM, KL_ROWS(f32, w, 5, LONG),
         Y(5, 1));
    NOTE(kl_compact_aggregate_f32, KL_PORTABLE, &hub, KL_REDUCE_MEAN, X(1, MOST), w, 1, Y(1, MOST));
    NOTE(kl_compact_edge_softmax_f32, KL_PORTABLE, &hub, KL_ROWS(f32, w, LONG, 1),
         KL_ROWS_MUT(f32, out, LONG, 1));
    NOTE(kl_compact_softmax_f32, KL_PORTABLE, KL_ROWS(f32, w, 1, LONG),
         KL_ROWS_MUT(f32, out, 1, LONG));
    report("long", LONG);
}

static void refusals(void) {
    static const uint32_t past[] = {2};
    const size_t stride = STRIDE;
    const kl_rows_f32 vast = {x, 2, 2, SIZE_MAX / 4 + 1}, shifted = {out + 1, 2, 2, STRIDE};
    EXPECT(KL_ERR_NULL, kl_compact_copy_f32, NULL, Y(2, 2));
    EXPECT(KL_ERR_NULL, kl_compact_linear_f32, KL_FASTEST, X(2, 2), NULL, NULL, 0, Y(2, 2));
    EXPECT(KL_ERR_BAD_ENUM, kl_compact_linear_f32, KL_FASTEST, X(2, 2), w, NULL, KL_RELU, Y(2, 2));
    EXPECT(KL_ERR_SIZE_OVERFLOW, kl_compact_copy_f32, &vast, Y(2, 2));
    EXPECT(KL_ERR_OVERLAP, kl_compact_softmax_f32, KL_FASTEST, &shifted, Y(2, 2));
    EXPECT(KL_ERR_WRONG_SHAPE, kl_compact_pool_f32, KL_FASTEST, KL_REDUCE_SUM, X(2, 2), Y(1, 3));
    EXPECT(KL_ERR_INDEX_OUT_OF_RANGE, kl_compact_gather_f32, X(2, 2), past, Y(1, 2));
}

static void run_all(void) {
    static const uint32_t specials[] = {0x7fc00000, 0xffc00000, 0x7f800000, 0xff800000, 0x80000000,
        0, 1};
    kl_rng rng = seeded();
    const kl_graph graph = sample_graph();
    RANDOMIZE(&rng, x);
    RANDOMIZE(&rng, w);
    long_sums();
    for (size_t width = 1; width <= MOST; width++) sweep(&graph, width, width % 3 ? STRIDE : width);
    lists();
    for (size_t at = 0; at < KL_LEN(x); at += 5) x[at] = 0;
    for (size_t at = 3; at < KL_LEN(x); at += 13) memcpy(&x[at], &specials[at % KL_LEN(specials)],
        4);
    memcpy(&w[0], &specials[2], 4);
    sweep(&graph, 11, 11);
    sweep(&graph, 18, STRIDE);
    /* A Cortex-M0 has no room for a copy of `out`. */
    digest = 0;
    note();
    const uint32_t before = digest;
    refusals();
    digest = 0;
    note();
    CHECK(digest == before);
}

int main(void) {
    run_keeping_registers(run_all);
    return 0;
}
