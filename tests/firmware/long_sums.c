/* Sums long enough to be carried. Their views repeat a few elements, so that they fit any board. */
#define PAINTED_WORDS 800
#include "harness.h"

enum { TERMS = 30000, DEGREE = 600 };
static const ELEMENT terms[2] = {1013.25, 1013.25}, wide[4] = {3, 3, 3, 3};
static ELEMENT sums[4];

#define REPEATED(last_stride, ...)                                                                 \
    (&(const TYPED(kl_view)){terms, 2, 0, KL_LEN(((size_t[]){__VA_ARGS__})),                       \
                             (const size_t[]){__VA_ARGS__}, (const ptrdiff_t[]){0, last_stride, 1}})

static void expect(size_t count, double expected) {
    for (size_t at = 0; at < count; at++) {
        CHECK(sums[at] > expected * (1 - 2e-5) && sums[at] < expected * (1 + 2e-5));
        sums[at] = 0;
    }
}

int main(void) {
    static const uint32_t segment[] = {0, TERMS}, row[] = {0, DEGREE}, edge[] = {0, 1}, src[DEGREE];
    const double term = 1013.25, square = term * term;
    kl_graph hub, pair;
    CALL(kl_graph_from_csr, &hub, 1, 1, DEGREE, row, src, NULL, NULL, 0);
    CALL(kl_graph_from_csr, &pair, 1, 1, 1, edge, src, NULL, NULL, 0);

    CALL(TYPED(kl_reduce_axis), REPEATED(1, TERMS, 2), 0, KL_REDUCE_MEAN, OUT(sums, 2));
    expect(2, term);
    CALL(TYPED(kl_segment_reduce), segment, 1, KL_REDUCE_MEAN, REPEATED(1, TERMS, 2),
         OUT(sums, 1, 2), NULL);
    expect(2, term);
    CALL(TYPED(kl_gspmm), &hub, KL_OP_ADD, KL_REDUCE_SUM, REPEATED(1, 1, 2), REPEATED(1, DEGREE, 2),
         OUT(sums, 1, 2), NULL);
    expect(2, 2 * term * DEGREE);
    CALL(TYPED(kl_gspmm), &hub, KL_OP_MUL, KL_REDUCE_MEAN, IN(wide, 1, 4), REPEATED(0, DEGREE, 1),
         OUT(sums, 1, 4), NULL);
    expect(4, 3 * term);
    CALL(TYPED(kl_mv), REPEATED(0, 2, TERMS), REPEATED(0, TERMS), OUT(sums, 2));
    expect(2, square * TERMS);
    CALL(TYPED(kl_linear), REPEATED(0, 2, TERMS), REPEATED(0, 2, TERMS), NULL, OUT(sums, 2, 2));
    expect(4, square * TERMS);
    CALL(TYPED(kl_matmul), 1, REPEATED(0, 2, TERMS), REPEATED(1, TERMS, 2), 0, OUT(sums, 2, 2));
    expect(4, square * TERMS);
    CALL(TYPED(kl_gsddmm), &pair, KL_OP_DOT, KL_ON_SRC, REPEATED(0, 1, TERMS), KL_ON_DST,
         REPEATED(0, 1, TERMS), OUT(sums, 1, 1));
    expect(1, square * TERMS);
    CALL(TYPED(kl_gsddmm_backward), &hub, KL_OP_ADD, KL_ON_DST, REPEATED(0, 1, 1, 2), KL_ON_SRC,
         REPEATED(0, 1, 50, 2), REPEATED(0, DEGREE, 50, 2), KL_GRAD_OVERWRITE, OUT(sums, 1, 1, 2), 0,
         NULL);
    expect(2, term * DEGREE * 50);
    CALL(TYPED(kl_gspmm_backward), &pair, KL_OP_MUL, KL_REDUCE_SUM, REPEATED(0, 1, 1, 2),
         REPEATED(0, 1, TERMS, 2), NULL, REPEATED(0, 1, TERMS, 2), KL_GRAD_OVERWRITE,
         OUT(sums, 1, 1, 2), 0, NULL);
    expect(2, square * TERMS);
    return 0;
}
