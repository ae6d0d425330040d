/* Contiguous rows take loops that are tuned for the core, in bursts of several lengths. Each must give the
 * bits of the general loop, which the same values take when they have gaps between them. */
#include "harness.h"

enum { LONGEST = 19, ROWS = 2, ROOM = ROWS * LONGEST, EDGES = LONGEST * (LONGEST + 1) / 2 };
static ELEMENT x[EDGES], y[EDGES], spaced_x[2 * EDGES], tuned[EDGES], general[EDGES];

static void compare(size_t count) {
#if defined(__arm__) || defined(__riscv)
    CHECK(memcmp(tuned, general, count * sizeof *tuned) == 0);
#endif
    for (size_t at = 0; at < count; at++)
        CHECK(tuned[at] - general[at] < 1e-4 && general[at] - tuned[at] < 1e-4);
    for (size_t at = count; at < EDGES; at++) CHECK(tuned[at] == 7);
    for (size_t at = 0; at < EDGES; at++) tuned[at] = general[at] = 7;
}

static void rows_of(size_t len) {
    const TYPED(kl_view) spaced = {spaced_x, 2 * EDGES, 0, 2, (const size_t[]){ROWS, len},
                                   (const ptrdiff_t[]){2 * (ptrdiff_t)len, 2}};
    const TYPED(kl_view) *weight = IN(y, len), *bias = KL_VIEW_AT(TYPE, y + len, len, len);
    CALL(TYPED(kl_layer_norm), IN(x, ROWS, len), weight, bias, (ELEMENT)1e-2, OUT(tuned, ROWS, len));
    CALL(TYPED(kl_layer_norm), &spaced, weight, bias, (ELEMENT)1e-2, OUT(general, ROWS, len));
    compare(ROWS * len);

    CALL(TYPED(kl_softmax_backward), IN(x, ROWS, len), IN(y, ROWS, len), 1, OUT(tuned, ROWS, len));
    CALL(TYPED(kl_softmax_backward), &spaced, IN(y, ROWS, len), 1, OUT(general, ROWS, len));
    compare(ROWS * len);

    const TYPED(kl_view) axes[] = {*IN(x, ROWS), *IN(y, len)};
    const TYPED(kl_view_mut) grids[] = {*OUT(tuned, ROWS, len), *OUT(general, ROWS, len)};
    CALL(TYPED(kl_meshgrid), 2, KL_INDEXING_IJ, axes, grids);
    for (size_t at = 0; at < ROWS * len; at++) {
        CHECK(tuned[at] == x[at / len] && general[at] == y[at % len]);
        tuned[at] = general[at] = 7;
    }
    compare(0);
}

/* Node v has v in-edges. */
static void degrees(void) {
    static uint32_t indptr[LONGEST + 2], src[EDGES];
    for (uint32_t node = 0; node <= LONGEST; node++) indptr[node + 1] = indptr[node] + node;
    for (uint32_t edge = 0; edge < EDGES; edge++) src[edge] = edge * 7 % ROOM;
    kl_graph graph;
    CALL(kl_graph_from_csr, &graph, ROOM, LONGEST + 1, EDGES, indptr, src, NULL, NULL, 0);
    const TYPED(kl_view) spaced = {spaced_x, 2 * EDGES, 0, 1, (const size_t[]){EDGES},
                                   (const ptrdiff_t[]){2}};

    CALL(TYPED(kl_gspmm), &graph, KL_OP_MUL, KL_REDUCE_SUM, IN(y, ROOM), IN(x, EDGES),
         OUT(tuned, LONGEST + 1), NULL);
    CALL(TYPED(kl_gspmm), &graph, KL_OP_MUL, KL_REDUCE_SUM, IN(y, ROOM), &spaced,
         OUT(general, LONGEST + 1), NULL);
    compare(LONGEST + 1);

    CALL(TYPED(kl_edge_softmax_backward), &graph, IN(x, EDGES), IN(y, EDGES), OUT(tuned, EDGES));
    CALL(TYPED(kl_edge_softmax_backward), &graph, &spaced, IN(y, EDGES), OUT(general, EDGES));
    compare(EDGES);
}

static void run(void) {
    kl_rng rng = seeded();
    RANDOMIZE(&rng, x);
    RANDOMIZE(&rng, y);
    for (size_t at = 0; at < EDGES; at++) spaced_x[2 * at] = x[at], tuned[at] = general[at] = 7;
    for (size_t len = 1; len <= LONGEST; len++) rows_of(len);
    degrees();
}

int main(void) {
    run_keeping_registers(run);
    return 0;
}
