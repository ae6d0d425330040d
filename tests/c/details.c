/* What the _detailed twins say of a refusal. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "kernlet.h"

static kl_detail why;
static int failures;

static void check(int line, kl_status returned, kl_detail wanted) {
    if (returned == wanted.status && why.status == wanted.status &&
        !strcmp(why.argument, wanted.argument) && why.axis == wanted.axis &&
        why.expected == wanted.expected && why.actual == wanted.actual)
        return;
    printf("line %d: %s: '%s', axis %zu: expected %zu, got %zu\n", line, kl_status_text(returned),
           why.argument, why.axis, why.expected, why.actual);
    failures++;
}
#define EXPECT(call, ...) check(__LINE__, call, (kl_detail){__VA_ARGS__})

static float data[24], results[24];
#define IN(...) KL_VIEW(f32, data, __VA_ARGS__)
#define OUT(...) KL_VIEW_MUT(f32, results, __VA_ARGS__)

static void of_a_layer(void) {
    const kl_view_f32 *x = IN(4, 3), *weight = IN(2, 3), *bias = IN(2);
    const kl_view_mut_f32 *y = OUT(4, 2);
    EXPECT(kl_linear_f32_detailed(x, IN(3, 2), bias, y, &why), KL_ERR_WRONG_SHAPE, "weight", 1, 3, 2);
    EXPECT(kl_linear_f32_detailed(x, weight, IN(3), y, &why), KL_ERR_WRONG_SHAPE, "bias", 0, 2, 3);
    EXPECT(kl_linear_f32_detailed(x, weight, bias, OUT(4, 3), &why), KL_ERR_WRONG_SHAPE, "y", 1, 2, 3);
    EXPECT(kl_linear_f32_detailed(IN(12), weight, bias, y, &why), KL_ERR_WRONG_NDIM, "x", 0, 2, 1);
    EXPECT(kl_linear_f32_detailed(IN(9, 3), weight, bias, y, &why), KL_ERR_TOO_SHORT, "x", 0, 27, 24);
    EXPECT(kl_linear_f32_detailed(x, NULL, bias, y, &why), KL_ERR_NULL, "weight", 0, 0, 0);
    EXPECT(kl_linear_f32_detailed(KL_CONST(f32, y), weight, bias, y, &why), KL_ERR_OVERLAP, "y", 0, 0, 0);

    /* Success leaves it alone, it may be left out, and it is refused like any other pointer. */
    assert(kl_linear_f32_detailed(x, weight, bias, y, &why) == KL_OK && why.status == KL_ERR_OVERLAP);
    assert(kl_linear_f32_detailed(x, weight, IN(3), y, NULL) == KL_ERR_WRONG_SHAPE);
    assert(kl_linear_f32_detailed(x, weight, bias, y, (kl_detail *)((uintptr_t)&why + 1)) ==
           KL_ERR_MISALIGNED);
}

static void of_graphs(void) {
    const uint32_t indptr[] = {0, 2, 3}, src[] = {0, 3, 1};
    kl_graph graph, part;
    EXPECT(kl_graph_from_csr_detailed(&graph, 3, 2, 3, indptr, src, NULL, NULL, 0, &why),
           KL_ERR_INDEX_OUT_OF_RANGE, "src", 1, 3, 3);
    assert(kl_graph_from_csr(&graph, 4, 2, 3, indptr, src, NULL, NULL, 0) == KL_OK);
    EXPECT(kl_graph_rows_detailed(&part, &graph, 1, 5, &why), KL_ERR_BAD_RANGE, "end", 1, 2, 5);
    EXPECT(kl_gspmm_f32_detailed(&graph, KL_OP_MUL, KL_OP_ADD, IN(4), IN(3), OUT(2), NULL, &why),
           KL_ERR_BAD_ENUM, "reduce", 0, 0, KL_OP_ADD);
    EXPECT(kl_gspmm_f32_detailed(&graph, KL_OP_COPY_RHS, KL_REDUCE_SUM, IN(4), NULL, OUT(2), NULL, &why),
           KL_ERR_NULL, "edge_feat", 0, 0, 0);
    EXPECT(kl_gspmm_f32_detailed(&graph, KL_OP_MUL, KL_REDUCE_SUM, IN(4, 5), IN(3, 2), OUT(2, 5), NULL, &why),
           KL_ERR_BROADCAST, "", 1, 2, 5);
    EXPECT(kl_gsddmm_f32_detailed(&graph, KL_OP_COPY_RHS, 0, NULL, KL_ON_DST, IN(4), OUT(3), &why),
           KL_ERR_WRONG_SHAPE, "rhs", 0, 2, 4);
    EXPECT(kl_gspmm_backward_f32_detailed(&graph, KL_OP_MUL, KL_REDUCE_SUM, IN(4), IN(3), NULL, IN(2), 0,
                                          NULL, KL_GRAD_ADD, OUT(4), &why),
           KL_ERR_WRONG_SHAPE, "grad_edge", 0, 3, 4);
}

static void of_others(void) {
    const kl_view_f32 axes[] = {*IN(2), *IN(3)};
    const kl_view_mut_f32 grids[] = {*OUT(2, 3), *KL_VIEW_MUT_AT(f32, results + 6, 6, 3, 2)};
    uint64_t scratch[3];
    EXPECT(kl_meshgrid_f32_detailed(2, KL_INDEXING_IJ, axes, grids, &why), KL_ERR_WRONG_SHAPE, "outputs", 0, 2, 3);
    EXPECT(kl_softmax_f32_detailed(IN(2, 3), 2, OUT(2, 3), &why), KL_ERR_AXIS_OUT_OF_RANGE, "axis", 0, 2, 2);
    EXPECT(kl_rank_f32_f32_detailed(IN(5), 0, NULL, OUT(5), scratch, 3, &why), KL_ERR_TOO_SHORT, "scratch", 0, 5, 3);
    EXPECT(kl_activate_in_place_f32_detailed(KL_ELU, -1, OUT(5), &why), KL_ERR_OUT_OF_DOMAIN, "parameter", 0, 0, 0);
}

int main(void) {
    of_a_layer();
    of_graphs();
    of_others();
    return failures;
}
