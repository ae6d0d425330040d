/* The operators of graph networks, in f32 and f64. */
#define PAINTED_WORDS 640
#include "harness.h"

enum { HEADS = 2, WIDTH = 5, FEATURES = HEADS * WIDTH };

static ELEMENT nodes[NUM_SRC * FEATURES], grad_nodes[KL_LEN(nodes)], per_node[NUM_DST * FEATURES];
static ELEMENT edges[NUM_EDGES * HEADS], grad_edges[KL_LEN(edges)], results[KL_LEN(edges)];
static uint32_t winners[KL_LEN(per_node)];

#define NODES(view, array) view(array, NUM_SRC, HEADS, WIDTH)
#define EDGES(view, array) view(array, NUM_EDGES, HEADS, 1)
#define PER_NODE(view) view(per_node, NUM_DST, HEADS, WIDTH)

static void gradients(kl_rng *rng) {
    const kl_graph graph = sample_graph();
    const kl_view_mut_u32 *arg = KL_VIEW_MUT(u32, winners, NUM_DST, HEADS, WIDTH);
    RANDOMIZE(rng, nodes);
    CALL(TYPED(kl_uniform), rng, 1, 2, OUT(edges, KL_LEN(edges)));
    CALL(TYPED(kl_gspmm), &graph, KL_OP_MUL, KL_REDUCE_MAX, NODES(IN, nodes), EDGES(IN, edges),
         PER_NODE(OUT), arg);
    RANDOMIZE(rng, per_node);
    for (int32_t op = KL_OP_ADD; op <= KL_OP_DIV; op++) {
        for (int32_t reduce = KL_REDUCE_SUM; reduce <= KL_REDUCE_MIN; reduce++) {
            CALL(TYPED(kl_gspmm_backward), &graph, op, reduce, NODES(IN, nodes), EDGES(IN, edges),
                 reduce == KL_REDUCE_MIN ? KL_CONST(u32, arg) : NULL, PER_NODE(IN),
                 KL_GRAD_OVERWRITE, NODES(OUT, grad_nodes), KL_GRAD_OVERWRITE,
                 EDGES(OUT, grad_edges));
            REPORT_CLOSE(grad_nodes, 2 * SUM_BOUND(NUM_EDGES));
            REPORT_CLOSE(grad_edges, SUM_BOUND(WIDTH + 3));
        }
    }
    RANDOMIZE(rng, grad_nodes);
    CALL(TYPED(kl_gsddmm_backward), &graph, KL_OP_DOT, KL_ON_SRC, NODES(IN, nodes), KL_ON_DST,
         PER_NODE(IN), EDGES(IN, edges), KL_GRAD_ADD, NODES(OUT, grad_nodes), 0, NULL);
    REPORT_CLOSE(grad_nodes, 2 * SUM_BOUND(NUM_EDGES + 1));

    static uint32_t scratch[KL_GRAPH_STORAGE_LEN(3, 2 + 3)];
    static const uint32_t indptr[] = {0, 2, 2, 2}, src[] = {1, 2};
    kl_graph star, looped;
    CALL(kl_graph_from_csr, &star, 3, 3, 2, indptr, src, NULL, NULL, 0);
    CALL(kl_graph_with_self_loops, &looped, &star, scratch, KL_LEN(scratch));
    CALL(kl_graph_renumbered, &star, &looped, winners, 5);
    CALL(TYPED(kl_gcn_norm), &star, OUT(edges, 5), winners, KL_GCN_NORM_SCRATCH_LEN(3));
    REPORT_EXACT(edges);
    CALL(TYPED(kl_gcn_norm), &looped, OUT(edges, 5), winners, KL_GCN_NORM_SCRATCH_LEN(3));
    REPORT_EXACT(edges);
}

static void rows(kl_rng *rng) {
    static const uint32_t indptr[NUM_DST + 1] = {0, 2, 2, 3, NUM_SRC}, index[NUM_DST] = {4, 0, 4, 1};
    const kl_view_mut_u32 *arg = KL_VIEW_MUT(u32, winners, NUM_DST, HEADS, WIDTH);
    kl_shape shape;
    RANDOMIZE(rng, nodes);
    CALL(TYPED(kl_segment_reduce_shape), indptr, NUM_DST, NODES(IN, nodes), &shape);
    CHECK(shape.len == KL_LEN(per_node));
    CALL(TYPED(kl_segment_reduce), indptr, NUM_DST, KL_REDUCE_MAX, NODES(IN, nodes), PER_NODE(OUT),
         arg);
    CALL(TYPED(kl_segment_reduce_backward), indptr, NUM_DST, KL_REDUCE_MAX, KL_CONST(u32, arg),
         PER_NODE(IN), NODES(OUT, grad_nodes));
    CALL(TYPED(kl_gather_shape), NODES(IN, nodes), NUM_DST, &shape);
    CHECK(shape.len == KL_LEN(per_node));
    CALL(TYPED(kl_gather), NODES(IN, nodes), index, NUM_DST, PER_NODE(OUT));
    CALL(TYPED(kl_scatter_add), PER_NODE(IN), index, NUM_DST, NODES(OUT, grad_nodes));
    REPORT_EXACT(winners);
    REPORT_EXACT(grad_nodes);
}

static void arrays(kl_rng *rng) {
    static ELEMENT product[NUM_SRC * NUM_DST], sums[NUM_SRC];
    const TYPED(kl_view) *x = IN(nodes, NUM_SRC, FEATURES), *row = IN(per_node, FEATURES);
    const TYPED(kl_view_mut) *out = OUT(grad_nodes, NUM_SRC, FEATURES);
    kl_shape shape;
    /* Small integers add up exactly. */
    CALL(TYPED(kl_arange), -20, 1, OUT(nodes, KL_LEN(nodes)));
    CALL(TYPED(kl_arange), -7, 1, OUT(per_node, KL_LEN(per_node)));
    CALL(TYPED(kl_linear_shape), x, IN(per_node, NUM_DST, FEATURES), &shape);
    CHECK(shape.len == KL_LEN(product));
    CALL(TYPED(kl_linear), x, IN(per_node, NUM_DST, FEATURES), IN(nodes, NUM_DST),
         OUT(product, NUM_SRC, NUM_DST));
    CALL(TYPED(kl_matmul_shape), x, IN(per_node, FEATURES, NUM_DST), &shape);
    CHECK(shape.len == KL_LEN(product));
    CALL(TYPED(kl_matmul), 2, x, IN(per_node, FEATURES, NUM_DST), 3, OUT(product, NUM_SRC, NUM_DST));
    REPORT_EXACT(product);
    CALL(TYPED(kl_reduce_axis_shape), x, 1, &shape);
    CHECK(shape.len == KL_LEN(sums));
    for (int32_t reduce = KL_REDUCE_SUM; reduce <= KL_REDUCE_MAX; reduce++) {
        CALL(TYPED(kl_reduce_axis), x, 1, reduce, OUT(sums, NUM_SRC));
        REPORT_EXACT(sums);
    }

    RANDOMIZE(rng, nodes);
    RANDOMIZE(rng, per_node);
    CALL(TYPED(kl_argmax), x, 0, KL_VIEW_MUT(u32, winners, FEATURES));
    REPORT_EXACT(winners);
    CALL(TYPED(kl_broadcast_shape), x, row, &shape);
    CHECK(shape.len == KL_LEN(nodes));
    for (int32_t op = KL_OP_ADD; op <= KL_OP_DIV; op++) {
        CALL(TYPED(kl_binary), op, x, row, out);
        CALL(TYPED(kl_binary_in_place), op, out, row);
        CALL(TYPED(kl_axpy), 0.375, x, out);
        REPORT_EXACT(grad_nodes);
    }
}

/* Results of at most 1 in size, from lanes of at most NUM_EDGES, each side with its own error. */
#define REPORT_RESULTS() REPORT_CLOSE(results, 2 * (NUM_EDGES + 10) * EPSILON)

static void functions(kl_rng *rng) {
    const kl_graph graph = sample_graph();
    const TYPED(kl_view) *x = EDGES(IN, edges), *grad = EDGES(IN, grad_edges);
    const TYPED(kl_view_mut) *out = EDGES(OUT, results);
    RANDOMIZE(rng, edges);
    RANDOMIZE(rng, grad_edges);
    for (int32_t activation = KL_RELU; activation <= KL_TANH; activation++) {
        CALL(TYPED(kl_activate), activation, 0.25, x, out);
        CALL(TYPED(kl_activate_in_place), activation, 0.25, out);
        REPORT_CLOSE(results, 16 * EPSILON);
        CALL(TYPED(kl_activate_backward), activation, 0.25, x, grad, out);
        CALL(TYPED(kl_activate_backward_in_place), activation, 0.25, x, out);
        REPORT_EXACT(results);
    }
    CALL(TYPED(kl_softmax), x, 0, out);
    CALL(TYPED(kl_softmax_in_place), out, 1);
    REPORT_RESULTS();
    CALL(TYPED(kl_edge_softmax), &graph, x, out);
    CALL(TYPED(kl_edge_softmax_in_place), &graph, out);
    REPORT_RESULTS();
    CALL(TYPED(kl_softmax_backward), x, grad, 1, out);
    CALL(TYPED(kl_softmax_backward_in_place), x, out, 1);
    REPORT_CLOSE(results, 6 * SUM_BOUND(HEADS + 1));
    CALL(TYPED(kl_uniform), rng, 0, 1.0 / 32, OUT(edges, KL_LEN(edges)));
    CALL(TYPED(kl_edge_softmax_backward), &graph, x, grad, out);
    CALL(TYPED(kl_edge_softmax_backward_in_place), &graph, x, out);
    REPORT_CLOSE(results, 2 * EPSILON);
}

static void training(kl_rng *rng) {
    static const uint32_t labels[NUM_SRC] = {3, KL_NO_LABEL, 9, 0, 3};
    static ELEMENT losses[2], mean[KL_LEN(nodes)], square[KL_LEN(nodes)];
    RANDOMIZE(rng, nodes);
    CALL(TYPED(kl_cross_entropy), IN(nodes, NUM_SRC, FEATURES), labels, NUM_SRC, &losses[0],
         OUT(grad_nodes, NUM_SRC, FEATURES));
    CALL(TYPED(kl_cross_entropy_in_place), OUT(nodes, NUM_SRC, FEATURES), labels, NUM_SRC,
         &losses[1]);
    CHECK(losses[0] == losses[1] && memcmp(nodes, grad_nodes, sizeof nodes) == 0);
    REPORT_CLOSE(losses, 32 * EPSILON);
    REPORT_CLOSE(nodes, 8 * EPSILON);

    const TYPED(kl_adam) adam = {0.125, 0.875, 0.9375, 0x1p-20, 0.25};
    RANDOMIZE(rng, nodes);
    for (uint32_t step = 1; step <= 3; step++) {
        CALL(TYPED(kl_dropout), rng, 0.3f, NODES(IN, nodes), NODES(OUT, grad_nodes));
        CALL(TYPED(kl_dropout_in_place), rng, 0.1f, NODES(OUT, grad_nodes));
        CALL(TYPED(kl_adam_step), &adam, step, NODES(IN, grad_nodes), NODES(OUT, nodes),
             NODES(OUT, mean), NODES(OUT, square));
    }
    REPORT_EXACT(nodes);
}

int main(void) {
    kl_rng rng = seeded();
    gradients(&rng);
    rows(&rng);
    arrays(&rng);
    functions(&rng);
    training(&rng);
    return 0;
}
