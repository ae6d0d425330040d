/* Each operator and its plain loop, between calls of mark for scripts/cycles. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernlet.h"
#include "plain.h"

enum { ROWS = 60, WIDTH = 24, OUTPUTS = 40, EDGES = 300, LEN = ROWS * WIDTH };

static float x[LEN], y[LEN], weight[OUTPUTS * WIDTH], bias[OUTPUTS], edge_weights[EDGES];
static float ours[ROWS * OUTPUTS], plain[ROWS * OUTPUTS];
static uint32_t indptr[ROWS + 1], src[EDGES], dst[EDGES];

__attribute__((noipa)) void mark(void) {}

static void require(int holds, const char *what) {
    if (holds) return;
    printf("failed: %s\n", what);
    exit(1);
}

/* Three stretches: kernlet's call, the plain loop, and the comparison of their `len` results. */
#define RACE(label, len, call, loop)                                                               \
    do {                                                                                           \
        const kl_status status = call;                                                             \
        mark();                                                                                    \
        loop;                                                                                      \
        mark();                                                                                    \
        require(status == KL_OK, label);                                                           \
        for (size_t at = 0; at < (len); at++) require(fabsf(ours[at] - plain[at]) < 1e-5f, label); \
        puts(label);                                                                               \
        mark();                                                                                    \
    } while (0)
#define IN(...) KL_VIEW(f32, __VA_ARGS__)
#define OUT(...) KL_VIEW_MUT(f32, ours, __VA_ARGS__)
#define X IN(x, ROWS, WIDTH)
#define LIKE_X OUT(ROWS, WIDTH)
#define RANDOMIZE(array) kl_uniform_f32(&rng, -1, 1, KL_VIEW_MUT(f32, array, KL_LEN(array)))

int main(void) {
    kl_rng rng;
    kl_graph graph;
    require(!(kl_rng_seed(&rng, 2026, 0) || RANDOMIZE(x) || RANDOMIZE(y) || RANDOMIZE(weight) ||
              RANDOMIZE(bias) || RANDOMIZE(edge_weights) ||
              kl_integers_u32(&rng, 0, ROWS, KL_VIEW_MUT(u32, src, EDGES)) ||
              kl_integers_u32(&rng, 0, ROWS, KL_VIEW_MUT(u32, dst, EDGES))),
            "the inputs");
    for (size_t edge = 0; edge < EDGES; edge++) indptr[dst[edge] + 1]++;
    for (size_t node = 0; node < ROWS; node++) indptr[node + 1] += indptr[node];
    require(!kl_graph_from_csr(&graph, ROWS, ROWS, EDGES, indptr, src, NULL, NULL, 0), "the graph");
    const plain_graph rows = {ROWS, indptr, src};

    mark();
    mark();
    RACE("binary", LEN, kl_binary_f32(KL_OP_ADD, X, IN(y, ROWS, WIDTH), LIKE_X),
         plain_add(x, y, plain, LEN));
    RACE("binary, with a row broadcast", LEN, kl_binary_f32(KL_OP_ADD, X, IN(y, WIDTH), LIKE_X),
         plain_add_row(x, y, plain, ROWS, WIDTH));
    RACE("ReLU", LEN, kl_activate_f32(KL_RELU, 0, X, LIKE_X), plain_relu(x, plain, LEN));
    RACE("sigmoid", LEN, kl_activate_f32(KL_SIGMOID, 0, X, LIKE_X), plain_sigmoid(x, plain, LEN));
    RACE("tanh", LEN, kl_activate_f32(KL_TANH, 0, X, LIKE_X), plain_tanh(x, plain, LEN));
    RACE("ELU", LEN, kl_activate_f32(KL_ELU, 1, X, LIKE_X), plain_elu(x, plain, LEN));
    RACE("softmax", LEN, kl_softmax_f32(X, 1, LIKE_X), plain_softmax(x, plain, ROWS, WIDTH));
    RACE("sum over axis 0", WIDTH, kl_reduce_axis_f32(X, 0, KL_REDUCE_SUM, OUT(WIDTH)),
         plain_sum_rows(x, plain, ROWS, WIDTH));
    RACE("linear", ROWS * OUTPUTS,
         kl_linear_f32(X, IN(weight, OUTPUTS, WIDTH), IN(bias, OUTPUTS), OUT(ROWS, OUTPUTS)),
         plain_linear(x, weight, bias, plain, ROWS, WIDTH, OUTPUTS));
    RACE("matmul", ROWS * OUTPUTS,
         kl_matmul_f32(1, X, IN(weight, WIDTH, OUTPUTS), 0, OUT(ROWS, OUTPUTS)),
         plain_matmul(x, weight, plain, ROWS, WIDTH, OUTPUTS));
    RACE("linear of one row", OUTPUTS,
         kl_linear_f32(IN(x, 1, WIDTH), IN(weight, OUTPUTS, WIDTH), IN(bias, OUTPUTS), OUT(1, OUTPUTS)),
         plain_linear(x, weight, bias, plain, 1, WIDTH, OUTPUTS));
    RACE("mv", OUTPUTS, kl_mv_f32(IN(weight, OUTPUTS, WIDTH), IN(x, WIDTH), OUT(OUTPUTS)),
         plain_linear(x, weight, NULL, plain, 1, WIDTH, OUTPUTS));
    RACE("gspmm weighted sum", LEN,
         kl_gspmm_f32(&graph, KL_OP_MUL, KL_REDUCE_SUM, X, IN(edge_weights, EDGES, 1), LIKE_X, NULL),
         plain_weighted_sum(&rows, x, edge_weights, plain, WIDTH));
    RACE("gspmm copy sum", LEN,
         kl_gspmm_f32(&graph, KL_OP_COPY_LHS, KL_REDUCE_SUM, X, NULL, LIKE_X, NULL),
         plain_copy_sum(&rows, x, plain, WIDTH));
    RACE("gspmm copy max", LEN,
         kl_gspmm_f32(&graph, KL_OP_COPY_LHS, KL_REDUCE_MAX, X, NULL, LIKE_X, NULL),
         plain_max(&rows, x, plain, WIDTH));
    return 0;
}
