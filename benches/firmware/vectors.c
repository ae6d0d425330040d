/* The int8 calls and the float ones that Helium has, each beside plain C. scripts/cycles measures
 * between each pair of marks, and reads what this prints. */
#include <stdio.h>
#include <stdlib.h>

#include "kernlet.h"

enum { WIDE = 64, ROWS = 32, NODES = 100, EDGES = 400, WIDTH = 16, ZERO = -3 };
static int8_t bytes[WIDE * WIDE], weights[WIDE * WIDE], results[WIDE * WIDE];
static int32_t packed[KL_PACKED_LEN(WIDE, WIDE)], bias[WIDE];
static float x[WIDE * WIDE], w[WIDE * WIDE], y[WIDE * WIDE], scales[WIDE];
static uint32_t indptr[NODES + 1], src[EDGES];

__attribute__((noipa)) void mark(void) {}

static int8_t saturated(int32_t value) { return value > 127 ? 127 : value < -128 ? -128 : value; }

__attribute__((noipa)) static void plain_linear_i8(size_t rows, size_t n, int32_t multiplier, int shift) {
    for (size_t row = 0; row < rows; row++)
        for (size_t output = 0; output < n; output++) {
            int32_t sum = bias[output];
            for (size_t at = 0; at < n; at++) sum += bytes[row * n + at] * weights[output * n + at];
            const int32_t high = ((int64_t)sum * multiplier + (1 << 30)) >> 31;
            results[row * n + output] = saturated(((high + (1 << (shift - 1)) - (high < 0)) >> shift) + ZERO);
        }
}

__attribute__((noipa)) static void plain_sum_i8(size_t width, int32_t multiplier, int shift) {
    for (size_t node = 0; node < NODES; node++) {
        int32_t sums[WIDE];
        for (size_t at = 0; at < width; at++) sums[at] = -ZERO * (int32_t)(indptr[node + 1] - indptr[node]);
        for (uint32_t edge = indptr[node]; edge < indptr[node + 1]; edge++)
            for (size_t at = 0; at < width; at++) sums[at] += bytes[src[edge] * width + at];
        for (size_t at = 0; at < width; at++)
            results[node * width + at] = saturated(((sums[at] * multiplier + (1 << (shift - 1))) >> shift) + ZERO);
    }
}

__attribute__((noipa)) static void plain_linear_f32(size_t rows, size_t n) {
    for (size_t row = 0; row < rows; row++)
        for (size_t output = 0; output < n; output++) {
            float sum = 0;
            for (size_t at = 0; at < n; at++) sum += x[row * n + at] * w[output * n + at];
            y[row * n + output] = sum;
        }
}

__attribute__((noipa)) static void plain_sum_f32(size_t width) {
    for (size_t node = 0; node < NODES; node++) {
        for (size_t at = 0; at < width; at++) y[node * width + at] = 0;
        for (uint32_t edge = indptr[node]; edge < indptr[node + 1]; edge++)
            for (size_t at = 0; at < width; at++) y[node * width + at] += w[edge] * x[src[edge] * width + at];
    }
}

#define RACE(label, ours, plain)                                                                   \
    do {                                                                                           \
        puts(label);                                                                               \
        mark();                                                                                    \
        const kl_status status = ours;                                                             \
        mark();                                                                                    \
        if (status != KL_OK) exit(1);                                                              \
        mark();                                                                                    \
        plain;                                                                                     \
        mark();                                                                                    \
    } while (0)
#define LINEAR_I8(rows)                                                                            \
    kl_compact_linear_i8(KL_INT8(bytes, rows, WIDE, 1, ZERO), packed, KL_LEN(packed),              \
                         KL_INT8_MUT(results, rows, WIDE, 1, ZERO))
#define LINEAR_F32(rows, n)                                                                        \
    kl_compact_linear_f32(KL_FASTEST, KL_ROWS(f32, x, rows, n), w, NULL, 0, KL_ROWS_MUT(f32, y, rows, n))

int main(void) {
    for (size_t at = 0; at < KL_LEN(bytes); at++) x[at] = bytes[at] = rand(), w[at] = weights[at] = rand();
    for (size_t at = 0; at < WIDE; at++) scales[at] = 0.001f;
    for (size_t at = 0; at < EDGES; at++) src[at] = rand() % NODES, indptr[1 + rand() % NODES]++;
    for (size_t node = 0; node < NODES; node++) indptr[node + 1] += indptr[node];
    const kl_layer_i8 layer = {WIDE, WIDE, weights, scales, bias, 1, ZERO, 1, ZERO, -128, 127};
    kl_graph graph;
    if (kl_compact_pack_i8(&layer, packed, KL_LEN(packed)) ||
        kl_graph_from_csr(&graph, NODES, NODES, EDGES, indptr, src, NULL, NULL, 0))
        return 1;
    mark();
    mark();
    RACE("int8 linear, 1 row", LINEAR_I8(1), plain_linear_i8(1, WIDE, 1099511628, 9));
    RACE("int8 linear, 32 rows", LINEAR_I8(ROWS), plain_linear_i8(ROWS, WIDE, 1099511628, 9));
    RACE("int8 aggregation",
         kl_compact_aggregate_i8(KL_REDUCE_SUM, indptr, EDGES, src, KL_INT8(bytes, NODES, WIDTH, 1, ZERO), NULL,
                                 KL_INT8_MUT(results, NODES, WIDTH, 3, ZERO)),
         plain_sum_i8(WIDTH, 10923, 15));
    RACE("f32 linear, 1 row", LINEAR_F32(1, WIDE), plain_linear_f32(1, WIDE));
#if __ARM_FEATURE_MVE & 2
    RACE("f32 product of 32 cubed", LINEAR_F32(ROWS, ROWS), plain_linear_f32(ROWS, ROWS));
    RACE("f32 weighted sum",
         kl_compact_aggregate_f32(KL_FASTEST, &graph, KL_REDUCE_SUM, KL_ROWS(f32, x, NODES, WIDTH), w, 1,
                                  KL_ROWS_MUT(f32, y, NODES, WIDTH)),
         plain_sum_f32(WIDTH));
#else
    (void)plain_sum_f32;
#endif
    return 0;
}
