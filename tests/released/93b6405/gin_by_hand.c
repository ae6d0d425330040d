/* Classifies a molecule with a graph isomorphism network, in the compact tier. Each of its three blocks
 * adds up a node and its neighbours, and applies two linear layers. BatchNorm is folded into the first. */
#include <stdio.h>

#include "kernlet.h"

enum { MAX_NODES = 28, MAX_EDGES = 62, INPUTS = 7, HIDDEN = 32, CLASSES = 2, BLOCKS = 3, RELU = 1 };

/* Each matrix is (inputs, outputs). The first block uses only INPUTS rows of `inner`. */
typedef struct {
    float epsilon;
    float inner[HIDDEN * HIDDEN], inner_bias[HIDDEN], outer[HIDDEN * HIDDEN], outer_bias[HIDDEN];
} gin_block;
typedef struct {
    gin_block blocks[BLOCKS];
    float head[HIDDEN * CLASSES], head_bias[CLASSES];
} gin_weights;

/* Edge k runs from src[k] to dst[k], in any order. */
typedef struct {
    size_t nodes, edges;
    float atoms[MAX_NODES * INPUTS];
    uint32_t src[MAX_EDGES], dst[MAX_EDGES];
} molecule;

#define TRY(call) if ((status = (call)) != KL_OK) return status

kl_status gin(const gin_weights *w, const molecule *m, float logits[CLASSES]) {
    static float h[MAX_NODES * HIDDEN], sums[MAX_NODES * HIDDEN], t[MAX_NODES * HIDDEN];
    const size_t n = m->nodes;
    kl_status status;
    if (n > MAX_NODES || m->edges > MAX_EDGES) return KL_ERR_TOO_LARGE;
    const float *x = m->atoms;
    size_t width = INPUTS;
    for (const gin_block *b = w->blocks; b < w->blocks + BLOCKS; b++, x = h, width = HIDDEN) {
        TRY(kl_compact_sum_edges_f32(KL_FASTEST, m->edges, m->src, m->dst, NULL, 0, 1 + b->epsilon,
                                     KL_ROWS(f32, x, n, width), KL_ROWS_MUT(f32, sums, n, width)));
        TRY(kl_compact_linear_f32(KL_FASTEST, KL_ROWS(f32, sums, n, width), b->inner, b->inner_bias,
                                  RELU, KL_ROWS_MUT(f32, t, n, HIDDEN)));
        TRY(kl_compact_linear_f32(KL_FASTEST, KL_ROWS(f32, t, n, HIDDEN), b->outer, b->outer_bias,
                                  RELU, KL_ROWS_MUT(f32, h, n, HIDDEN)));
    }
    TRY(kl_compact_pool_f32(KL_FASTEST, KL_REDUCE_SUM, KL_ROWS(f32, h, n, HIDDEN),
                            KL_ROWS_MUT(f32, t, 1, HIDDEN)));
    return kl_compact_linear_f32(KL_FASTEST, KL_ROWS(f32, t, 1, HIDDEN), w->head, w->head_bias, !RELU,
                                 KL_ROWS_MUT(f32, logits, 1, CLASSES));
}

/* Seeded numbers stand in for trained weights, which would be const and in flash. */
static gin_weights weights;
static molecule sample = {.nodes = MAX_NODES, .edges = MAX_EDGES};

static kl_status invent(void) {
    const size_t len = sizeof weights / sizeof(float);
    kl_status status;
    kl_rng rng;
    TRY(kl_rng_seed(&rng, 2026, 0));
    TRY(kl_uniform_f32(&rng, -0.25f, 0.25f, KL_VIEW_MUT_AT(f32, (float *)&weights, len, len)));
    TRY(kl_bernoulli_f32(&rng, 0.2f, KL_VIEW_MUT(f32, sample.atoms, MAX_NODES * INPUTS)));
    TRY(kl_integers_u32(&rng, 0, MAX_NODES, KL_VIEW_MUT(u32, sample.src, MAX_EDGES)));
    return kl_integers_u32(&rng, 0, MAX_NODES, KL_VIEW_MUT(u32, sample.dst, MAX_EDGES));
}

int main(void) {
    float logits[CLASSES];
    kl_status status = invent();
    if (status == KL_OK) status = gin(&weights, &sample, logits);
    if (status != KL_OK) {
        printf("error: %s\n", kl_status_text(status));
        return 1;
    }
    printf("logits %.4f and %.4f\n", logits[0], logits[1]);
    return 0;
}
