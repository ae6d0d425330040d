/* Trains a two-layer GCN on Zachary's karate club (Zachary 1977) from the sides of its two leaders
 * alone. No malloc: everything lives in static arrays. */
#include <stdio.h>

#include "kernlet.h"

enum { MEMBERS = 34, EDGES = 2 * 78, LOOPED = EDGES + MEMBERS, HIDDEN = 8, SIDES = 2, EPOCHS = 100 };

static const uint8_t friendships[EDGES / 2][2] = {
    {0, 1}, {0, 2}, {0, 3}, {0, 4}, {0, 5}, {0, 6}, {0, 7}, {0, 8}, {0, 10}, {0, 11}, {0, 12},
    {0, 13}, {0, 17}, {0, 19}, {0, 21}, {0, 31}, {1, 2}, {1, 3}, {1, 7}, {1, 13}, {1, 17}, {1, 19},
    {1, 21}, {1, 30}, {2, 3}, {2, 7}, {2, 8}, {2, 9}, {2, 13}, {2, 27}, {2, 28}, {2, 32}, {3, 7},
    {3, 12}, {3, 13}, {4, 6}, {4, 10}, {5, 6}, {5, 10}, {5, 16}, {6, 16}, {8, 30}, {8, 32}, {8, 33},
    {9, 33}, {13, 33}, {14, 32}, {14, 33}, {15, 32}, {15, 33}, {18, 32}, {18, 33}, {19, 33},
    {20, 32}, {20, 33}, {22, 32}, {22, 33}, {23, 25}, {23, 27}, {23, 29}, {23, 32}, {23, 33},
    {24, 25}, {24, 27}, {24, 31}, {25, 31}, {26, 29}, {26, 33}, {27, 33}, {28, 31}, {28, 33},
    {29, 32}, {29, 33}, {30, 32}, {30, 33}, {31, 32}, {31, 33}, {32, 33},
};
static const uint8_t clubs[MEMBERS] = {
    0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
    1, 1,
};

#define TRY(call)                                                                                  \
    do {                                                                                           \
        kl_status status = call;                                                                   \
        if (status != KL_OK) return status;                                                        \
    } while (0)

static kl_graph graph;
static float norm[LOOPED];
static uint32_t labels[MEMBERS], sides[MEMBERS];
static float loss;

/* Each member's input is one-hot, so the first layer's product is just its weights. Both layers
 * share one array, which one call of Adam then updates. */
static union {
    struct {
        float first[MEMBERS][HIDDEN], second[HIDDEN][SIDES];
    } of;
    float all[MEMBERS * HIDDEN + HIDDEN * SIDES];
} weights, grads;
static float mean[KL_LEN(weights.all)], square[KL_LEN(weights.all)];

static kl_status set_up(void) {
    static uint32_t src[LOOPED], dst[LOOPED], storage[KL_GRAPH_STORAGE_LEN(MEMBERS, LOOPED)];
    for (uint32_t edge = 0; edge < LOOPED; edge++) {
        src[edge] = edge < EDGES ? friendships[edge / 2][edge % 2] : edge - EDGES;
        dst[edge] = edge < EDGES ? friendships[edge / 2][1 - edge % 2] : edge - EDGES;
    }
    TRY(kl_graph_from_coo(&graph, MEMBERS, MEMBERS, LOOPED, src, dst, storage, KL_LEN(storage)));
    TRY(kl_gcn_norm_f32(&graph, KL_VIEW_MUT(f32, norm, LOOPED), src, KL_LEN(src)));
    for (int member = 0; member < MEMBERS; member++)
        labels[member] = member == 0 || member == 33 ? clubs[member] : KL_NO_LABEL;

    /* Glorot's limits: the root of 6 / (inputs + outputs). */
    kl_rng rng;
    TRY(kl_rng_seed(&rng, 1, 0));
    TRY(kl_uniform_f32(&rng, -0.378f, 0.378f, KL_MATRIX_MUT(f32, weights.of.first)));
    return kl_uniform_f32(&rng, -0.775f, 0.775f, KL_MATRIX_MUT(f32, weights.of.second));
}

/* Friendship is mutual, so this convolution is its own transpose and serves both passes. */
static kl_status convolve(const kl_view_f32 *x, const kl_view_mut_f32 *out) {
    return kl_gspmm_f32(&graph, KL_OP_MUL, KL_REDUCE_SUM, x, KL_VIEW(f32, norm, LOOPED), out, NULL);
}

static kl_status train(uint32_t epoch) {
    static const kl_adam_f32 adam = {0.01f, 0.9f, 0.999f, 1e-8f, 0};
    static float hidden[MEMBERS * HIDDEN], grad_hidden[MEMBERS][HIDDEN];
    static float scores[MEMBERS][SIDES], logits[MEMBERS][SIDES];
    const kl_view_mut_f32 *h = KL_VIEW_MUT(f32, hidden, MEMBERS, HIDDEN);

    TRY(convolve(KL_MATRIX(f32, weights.of.first), h));
    TRY(kl_activate_in_place_f32(KL_RELU, 0, h));
    TRY(kl_matmul_f32(1, KL_CONST(f32, h), KL_MATRIX(f32, weights.of.second), 0,
                      KL_MATRIX_MUT(f32, scores)));
    TRY(convolve(KL_MATRIX(f32, scores), KL_MATRIX_MUT(f32, logits)));
    TRY(kl_argmax_f32(KL_MATRIX(f32, logits), 1, KL_VIEW_MUT(u32, sides, MEMBERS)));

    /* From here on, logits and scores hold their gradients. */
    TRY(kl_cross_entropy_in_place_f32(KL_MATRIX_MUT(f32, logits), labels, MEMBERS, &loss));
    TRY(convolve(KL_MATRIX(f32, logits), KL_MATRIX_MUT(f32, scores)));
    TRY(kl_matmul_f32(1, KL_TRANSPOSED(f32, hidden, MEMBERS, HIDDEN), KL_MATRIX(f32, scores), 0,
                      KL_MATRIX_MUT(f32, grads.of.second)));
    TRY(kl_linear_f32(KL_MATRIX(f32, scores), KL_MATRIX(f32, weights.of.second), NULL,
                      KL_MATRIX_MUT(f32, grad_hidden)));
    TRY(kl_activate_backward_in_place_f32(KL_RELU, 0, KL_CONST(f32, h),
                                          KL_MATRIX_MUT(f32, grad_hidden)));
    TRY(convolve(KL_MATRIX(f32, grad_hidden), KL_MATRIX_MUT(f32, grads.of.first)));

    const size_t all = KL_LEN(weights.all);
    return kl_adam_step_f32(&adam, epoch, KL_VIEW(f32, grads.all, all),
                            KL_VIEW_MUT(f32, weights.all, all), KL_VIEW_MUT(f32, mean, all),
                            KL_VIEW_MUT(f32, square, all));
}

int main(void) {
    kl_status status = set_up();
    for (uint32_t epoch = 1; epoch <= EPOCHS && status == KL_OK; epoch++) status = train(epoch);
    if (status != KL_OK) {
        printf("error: %s\n", kl_status_text(status));
        return 1;
    }
    int correct = 0;
    for (int member = 0; member < MEMBERS; member++) correct += sides[member] == clubs[member];
    printf("loss %.3f, %d of %d correct\n", loss, correct, MEMBERS);
    return 0;
}
