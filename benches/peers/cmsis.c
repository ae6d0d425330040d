/* Instruction counts on Cortex-M4F, beside CMSIS-DSP. Prints LABEL|OURS|THEIRS for each. */
#include <math.h>

#include "dsp/matrix_functions.h"
#include "dsp/support_functions.h"
#include "harness.h"
#include "instructions.h"

enum { SORTED = 256, NODES = 100, EDGES = 400, WIDTH = 16 };

static float a[64 * 64], b[NODES * WIDTH], ours[NODES * WIDTH], theirs[NODES * WIDTH];
static unsigned long our_count, their_count;

static void report(const char *label, size_t results) {
    for (size_t at = 0; at < results; at++) CHECK(fabsf(ours[at] - theirs[at]) < 1e-4f);
    printf("%s|%lu|%lu\n", label, our_count, their_count);
}

static void mat_vec(const char *label, uint16_t m, uint16_t n) {
    const arm_matrix_instance_f32 matrix = {m, n, a};
    const kl_view_f32 *view = KL_VIEW(f32, a, m, n), *x = KL_VIEW(f32, b, n);
    const kl_view_mut_f32 *y = KL_VIEW_MUT(f32, ours, m);
    COUNT_INSTRUCTIONS(our_count, CHECK(kl_mv_f32(view, x, y) == KL_OK));
    COUNT_INSTRUCTIONS(their_count, arm_mat_vec_mult_f32(&matrix, b, theirs));
    report(label, m);
}

static void mat_mul(void) {
    arm_matrix_instance_f32 left = {32, 32, a}, right = {32, 32, b}, product = {32, 32, theirs};
    const kl_view_f32 *lhs = KL_VIEW(f32, a, 32, 32), *rhs = KL_VIEW(f32, b, 32, 32);
    const kl_view_mut_f32 *out = KL_VIEW_MUT(f32, ours, 32, 32);
    COUNT_INSTRUCTIONS(our_count, CHECK(kl_matmul_f32(1, lhs, rhs, 0, out) == KL_OK));
    COUNT_INSTRUCTIONS(their_count, arm_mat_mult_f32(&left, &right, &product));
    report("matmul 32x32x32", 32 * 32);
}

/* The mean over several inputs, since a quick sort's count varies. */
static void rank(const char *label, arm_sort_alg algorithm) {
    enum { INPUTS = KL_LEN(a) / SORTED };
    static uint64_t scratch[KL_RANK_SCRATCH_LEN(SORTED)];
    const kl_view_mut_f32 *out = KL_VIEW_MUT(f32, ours, SORTED);
    const arm_sort_instance_f32 sort = {algorithm, ARM_SORT_ASCENDING};
    unsigned long count;
    our_count = their_count = 0;
    for (float *x = a; x < a + INPUTS * SORTED; x += SORTED) {
        const kl_view_f32 *view = KL_VIEW_AT(f32, x, SORTED, SORTED);
        COUNT_INSTRUCTIONS(count, CHECK(kl_rank_f32_f32(view, 0, NULL, out, scratch, SORTED) == KL_OK));
        our_count += count;
        COUNT_INSTRUCTIONS(count, arm_sort_f32(&sort, x, theirs, SORTED));
        their_count += count;
        for (int at = 0; at < SORTED; at++) CHECK(theirs[(int)ours[at] - 1] == x[at]);
    }
    our_count /= INPUTS;
    their_count /= INPUTS;
    report(label, 0);
}

static uint32_t src[EDGES], indptr[NODES + 1];

__attribute__((noinline)) static void obvious_loop(void) {
    for (int v = 0; v < NODES; v++) {
        for (int k = 0; k < WIDTH; k++) theirs[v * WIDTH + k] = 0;
        for (uint32_t e = indptr[v]; e < indptr[v + 1]; e++)
            for (int k = 0; k < WIDTH; k++) theirs[v * WIDTH + k] += a[e] * b[src[e] * WIDTH + k];
    }
}

static void weighted_sum(kl_rng *rng) {
    kl_graph graph;
    CHECK(kl_integers_u32(rng, 0, NODES, KL_VIEW_MUT(u32, src, EDGES)) == KL_OK);
    for (int e = 0; e < EDGES; e++) indptr[src[e] + 1]++;
    for (int v = 0; v < NODES; v++) indptr[v + 1] += indptr[v];
    CHECK(kl_graph_from_csr(&graph, NODES, NODES, EDGES, indptr, src, NULL, NULL, 0) == KL_OK);
    const kl_view_f32 *x = KL_VIEW(f32, b, NODES, WIDTH), *weights = KL_VIEW(f32, a, EDGES);
    const kl_view_mut_f32 *out = KL_VIEW_MUT(f32, ours, NODES, WIDTH);
    COUNT_INSTRUCTIONS(our_count, CHECK(kl_gspmm_f32(&graph, KL_OP_MUL, KL_REDUCE_SUM, x, weights,
                                                     out, NULL) == KL_OK));
    COUNT_INSTRUCTIONS(their_count, obvious_loop());
    report("gspmm", NODES * WIDTH);
}

int main(void) {
    kl_rng rng;
    CHECK(kl_rng_seed(&rng, 1, 0) == KL_OK);
    CHECK(kl_uniform_f32(&rng, -1, 1, KL_VIEW_MUT(f32, a, KL_LEN(a))) == KL_OK);
    CHECK(kl_uniform_f32(&rng, -1, 1, KL_VIEW_MUT(f32, b, KL_LEN(b))) == KL_OK);
    mat_vec("mv 64x64", 64, 64);
    mat_vec("mv 5x100", 5, 100);
    mat_mul();
    rank("heap", ARM_SORT_HEAP);
    rank("quick", ARM_SORT_QUICK);
    weighted_sum(&rng);
    return 0;
}
