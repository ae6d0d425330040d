/* The operators that exist for f32 and f64 alone. */
#include "harness.h"

enum { HEADS = 2, WIDTH = 15, FEATURES = HEADS * WIDTH };

static ELEMENT nodes[NUM_SRC * FEATURES], edges[NUM_EDGES * HEADS];
static ELEMENT per_node[NUM_DST * FEATURES], per_edge[NUM_EDGES * FEATURES];
static uint32_t winners[NUM_DST * FEATURES];

static void message_passing(kl_rng *rng) {
    const kl_graph graph = sample_graph();
    RANDOMIZE(rng, nodes);
    /* Divisors from [1, 2) keep every message below 4 in size. */
    CALL(TYPED(kl_uniform), rng, 1, 2, OUT(edges, KL_LEN(edges)));
    const TYPED(kl_view) *x = IN(nodes, NUM_SRC, HEADS, WIDTH), *w = IN(edges, NUM_EDGES, HEADS, 1);
    const TYPED(kl_view_mut) *out = OUT(per_node, NUM_DST, HEADS, WIDTH);
    const kl_view_mut_u32 *arg = KL_VIEW_MUT(u32, winners, NUM_DST, HEADS, WIDTH);
    kl_shape shape;

    for (int32_t op = KL_OP_ADD; op <= KL_OP_COPY_LHS; op++) {
        for (int32_t reduce = KL_REDUCE_SUM; reduce <= KL_REDUCE_MAX; reduce++) {
            CALL(TYPED(kl_gspmm), &graph, op, reduce, x, w, out, NULL);
            if (reduce <= KL_REDUCE_MEAN) {
                REPORT_CLOSE(per_node, 4 * SUM_BOUND(NUM_EDGES));
                continue;
            }
            REPORT_EXACT(per_node);
            CALL(TYPED(kl_gspmm), &graph, op, reduce, x, w, out, arg);
            REPORT_EXACT(per_node);
            REPORT_EXACT(winners);
        }
        CALL(TYPED(kl_gsddmm), &graph, op, KL_ON_SRC, x, KL_ON_EDGE, w,
             OUT(per_edge, NUM_EDGES, HEADS, WIDTH));
        REPORT_EXACT(per_edge);
    }
    CALL(TYPED(kl_gspmm_shape), &graph, KL_OP_COPY_RHS, NULL, w, &shape);
    CHECK(shape.ndim == 3 && shape.shape[0] == NUM_DST && shape.len == NUM_DST * HEADS);

    /* Transposed rows take the general path. */
    CALL(TYPED(kl_gspmm), &graph, KL_OP_COPY_LHS, KL_REDUCE_MIN,
         TRANSPOSED(nodes, FEATURES, NUM_SRC), NULL, OUT(per_node, NUM_DST, FEATURES), NULL);
    REPORT_EXACT(per_node);
    CALL(TYPED(kl_gsddmm), &graph, KL_OP_SUB, KL_ON_SRC, TRANSPOSED(nodes, FEATURES, NUM_SRC),
         KL_ON_DST, IN(per_node, NUM_DST, FEATURES), OUT(per_edge, NUM_EDGES, FEATURES));
    REPORT_EXACT(per_edge);

    const TYPED(kl_view) *at_dst = KL_CONST(TYPE, out);
    CALL(TYPED(kl_gsddmm_shape), &graph, KL_OP_DOT, KL_ON_SRC, x, KL_ON_DST, at_dst, &shape);
    CHECK(shape.len == KL_LEN(edges) && shape.shape[2] == 1);
    CALL(TYPED(kl_gsddmm), &graph, KL_OP_DOT, KL_ON_SRC, x, KL_ON_DST, at_dst,
         OUT(edges, NUM_EDGES, HEADS, 1));
    REPORT_CLOSE(edges, SUM_BOUND(WIDTH));
}

static void products(kl_rng *rng) {
    enum { M = 13, N = 11 };
    static ELEMENT a[M * N], grad_a[M * N], x[N], y[M];
    kl_shape shape;
    RANDOMIZE(rng, a);
    RANDOMIZE(rng, x);
    CALL(TYPED(kl_mv_shape), IN(a, M, N), IN(x, N), &shape);
    CHECK(shape.ndim == 1 && shape.len == M);
    CALL(TYPED(kl_mv), IN(a, M, N), IN(x, N), OUT(y, M));
    REPORT_CLOSE(y, SUM_BOUND(N));
    RANDOMIZE(rng, y);
    CALL(TYPED(kl_gemv), -1, TRANSPOSED(a, N, M), IN(x, N), 0.5, OUT(y, M));
    REPORT_CLOSE(y, SUM_BOUND(N + 1));
    RANDOMIZE(rng, y);
    static ELEMENT grad_x[N];
    CALL(TYPED(kl_mv_backward), IN(a, M, N), IN(x, N), IN(y, M), OUT(grad_a, M, N), OUT(grad_x, N));
    REPORT_EXACT(grad_a);
    REPORT_CLOSE(grad_x, SUM_BOUND(M));
    CALL(TYPED(kl_meshgrid_backward), 0, KL_INDEXING_XY, IN(a, M, N), OUT(grad_x, N));
    REPORT_CLOSE(grad_x, SUM_BOUND(M));

    /* Small integers add up exactly, so no bound can hide a lost term. */
    CALL(TYPED(kl_arange), -50, 1, OUT(a, M * N));
    CALL(TYPED(kl_arange), 1, 1, OUT(x, N));
    CALL(TYPED(kl_mv), IN(a, M, N), IN(x, N), OUT(y, M));
    REPORT_EXACT(y);
}

static void fills(kl_rng *rng) {
    CALL(TYPED(kl_uniform), rng, -234, 123, OUT(per_edge, NUM_EDGES, FEATURES));
    REPORT_EXACT(per_edge);
    CALL(TYPED(kl_normal), rng, -1, 2, OUT(per_edge, NUM_EDGES, FEATURES));
    REPORT_EXACT(per_edge);
    CALL(TYPED(kl_linspace), -1, 3, OUT(nodes, KL_LEN(nodes)));
    REPORT_EXACT(nodes);
}

int main(void) {
    kl_rng rng = seeded();
    message_passing(&rng);
    products(&rng);
    fills(&rng);
    return 0;
}
