/* The int8 calls, which must give the host's bits: at every tail length, and against guard regions. */
#include "guarded.h"

enum { ROWS = 5, MOST = 70, EDGES = 140, NODES = 4 };
static uint32_t noise = 1, digest;

static uint32_t next(void) { return (noise = noise * 1664525 + 1013904223) >> 8; }

static int8_t *random_bytes(int which, size_t len) {
    int8_t *bytes = LAST(int8_t, which, len);
    for (size_t at = 0; at < len; at++) bytes[at] = (int8_t)(next() >> 8);
    return bytes;
}

#define NOTE(...)                                                                                  \
    do {                                                                                           \
        CALL(__VA_ARGS__);                                                                         \
        digest = digest_of(digest, guarded[2].bytes, GUARDED_BYTES);                               \
    } while (0)
#define X(rows, width) KL_INT8(x, rows, width, 0.5f, -19)
#define Y(rows, width, scale) KL_INT8_MUT(LAST(int8_t, 2, (rows) * (width)), rows, width, scale, 7)
#define SUMS(rows, width) KL_ROWS_MUT(i32, LAST(int32_t, 2, (rows) * (width)), rows, width)

static void products(size_t rows, size_t inputs, size_t outputs) {
    static float scales[MOST];
    static int32_t bias[MOST];
    for (size_t at = 0; at < outputs; at++)
        scales[at] = (float)(1 + next() % 999) / (at % 7 ? 9999 : 9), bias[at] = next() % 999;
    const int8_t *x = random_bytes(0, rows * inputs), low = inputs % 2 ? -128 : 7;
    const kl_layer_i8 layer = {
        inputs, outputs, random_bytes(2, inputs * outputs), scales, bias, 0.5f, -19, 9, 7, low, 127};
    const size_t words = KL_PACKED_LEN(inputs, outputs);
    int32_t *packed = LAST(int32_t, 1, words);
    CALL(kl_compact_pack_i8, &layer, packed, words);
    NOTE(kl_compact_linear_i8, X(rows, inputs), packed, words, Y(rows, outputs, 9));
    NOTE(kl_compact_linear_sums_i8, X(rows, inputs), packed, words, SUMS(rows, outputs));
    EXPECT(KL_ERR_OUT_OF_DOMAIN, kl_compact_linear_i8, X(rows, inputs), packed, words, Y(rows, outputs, 8));
}

static void graphs(size_t width) {
    static uint32_t src[EDGES], dst[EDGES], order[EDGES], indptr[NODES + 1];
    for (size_t at = 0; at < EDGES; at++) src[at] = next() % ROWS, dst[at] = at < 9 ? at % 2 * 2 : 3;
    CALL(kl_compact_sort_edges, NODES, EDGES, dst, indptr, order);
    const int8_t *x = random_bytes(0, ROWS * width);
    const kl_rows_i8 weights = {random_bytes(1, EDGES), EDGES, 1, 1, 0.01f, -128};
    for (kl_reduce by = KL_REDUCE_SUM; by <= KL_REDUCE_MAX; by++) {
        NOTE(kl_compact_aggregate_i8, by, indptr, EDGES, src, X(ROWS, width), NULL, Y(NODES, width, 0.7f));
        NOTE(kl_compact_pool_i8, by, X(ROWS, width), Y(1, width, 0.7f));
    }
    NOTE(kl_compact_aggregate_i8, KL_REDUCE_MEAN, indptr, EDGES, src, X(ROWS, width), &weights, Y(NODES, width, 0.5f));
    NOTE(kl_compact_aggregate_sums_i8, indptr, EDGES, src, X(ROWS, width), &weights, SUMS(NODES, width));
    NOTE(kl_compact_edge_softmax_i8, NODES, indptr, &weights, KL_INT8_MUT(LAST(int8_t, 2, EDGES), EDGES, 1, 1 / 255.0f, -128));
    NOTE(kl_compact_gather_i8, X(ROWS, width), src, Y(3, width, 0.3f));
    src[EDGES - 1] = ROWS;
    EXPECT(KL_ERR_INDEX_OUT_OF_RANGE, kl_compact_aggregate_sums_i8, indptr, EDGES, src, X(ROWS, width), NULL, SUMS(NODES, width));
    EXPECT(KL_ERR_BAD_INDPTR, kl_compact_aggregate_sums_i8, indptr, EDGES - 1, src, X(ROWS, width), NULL, SUMS(NODES, width));
}

static void elements(size_t width) {
    const int8_t *x = random_bytes(0, 2 * width);
    NOTE(kl_compact_add_i8, X(2, width), -0.3f, X(1, width), Y(2, width, 0.4f));
    NOTE(kl_compact_multiply_i8, X(2, width), X(2, 1), Y(2, width, 11));
    NOTE(kl_compact_lookup_i8, random_bytes(1, 256), X(2, width), Y(2, width, 1));
    float *reals = LAST(float, 1, 2 * width);
    CALL(kl_compact_dequantize_i8, X(2, width), KL_ROWS_MUT(f32, reals, 2, width));
    NOTE(kl_compact_quantize_i8, KL_ROWS(f32, reals, 2, width), Y(2, width, 1));
    NOTE(kl_compact_dequantize_sums, KL_ROWS(i32, LAST(int32_t, 0, width), 1, width), (float[]){0.3f}, 1, KL_ROWS_MUT(f32, LAST(float, 2, width), 1, width));
    EXPECT(KL_ERR_OVERLAP, kl_compact_gather_i8, KL_INT8(LAST(int8_t, 2, 1), 1, 1, 1, 0), NULL, Y(1, width, 1));
    EXPECT(KL_ERR_NULL, kl_compact_gather_i8, KL_INT8(NULL, 1, 1, 1, 0), NULL, Y(1, 1, 1));
    EXPECT(KL_ERR_MISALIGNED, kl_compact_linear_i8, X(1, 1), (const int32_t *)((uintptr_t)reals + 1), 19, Y(1, 1, 1));
}

static void run_all(void) {
    for (size_t len = 1; len <= MOST; len += len < 33 ? 1 : 37) {
        products(1 + len % ROWS, len, 1 + len % 7);
        products(1 + len % 3, len % 11, len);
        graphs(len);
        elements(len);
        printf("exact int8:%d %08lx\n", (int)len, (unsigned long)digest);
    }
}

int main(void) {
    raise_guards();
    run_keeping_registers(run_all);
    return 0;
}
