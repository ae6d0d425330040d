/* Runs a model that was trained in DGL: a GraphConv, ReLU and a Linear. scripts/npz-to-header
 * writes model.h, as docs/graph-networks.md shows. */
#include <stdio.h>

#include "model.h"

enum { HIDDEN = KL_LEN(model_conv_bias_data), CLASSES = KL_LEN(model_head_bias_data) };

static float norm[model_NUM_EDGES], logits[model_NUM_NODES][CLASSES];
static float projected[model_NUM_NODES][HIDDEN], hidden[model_NUM_NODES][HIDDEN];
static uint32_t scratch[KL_GRAPH_SCRATCH_LEN(model_NUM_EDGES) + model_NUM_NODES];

static kl_status classify(const kl_view_f32 *features) {
    const kl_view_mut_f32 *weights = KL_VIEW_MUT(f32, norm, model_NUM_EDGES);
    const kl_view_mut_f32 *z = KL_MATRIX_MUT(f32, projected), *h = KL_MATRIX_MUT(f32, hidden);
    kl_graph graph;
    kl_status status = model_graph(&graph, scratch, KL_LEN(scratch));
    if (!status) status = kl_gcn_norm_f32(&graph, weights, scratch, KL_LEN(scratch));

    if (!status) status = kl_matmul_f32(1, features, model_conv_weight, 0, z);
    if (!status)
        status = kl_gspmm_f32(&graph, KL_OP_MUL, KL_REDUCE_SUM, KL_CONST(f32, z),
                              KL_CONST(f32, weights), h, NULL);
    if (!status) status = kl_binary_in_place_f32(KL_OP_ADD, h, model_conv_bias);
    if (!status) status = kl_activate_in_place_f32(KL_RELU, 0, h);
    if (!status)
        status = kl_linear_f32(KL_CONST(f32, h), model_head_weight, model_head_bias,
                               KL_MATRIX_MUT(f32, logits));
    return status;
}

int main(void) {
    kl_status status = classify(model_features);
    if (status != KL_OK) {
        printf("error: %s\n", kl_status_text(status));
        return 1;
    }
    for (int node = 0; node < model_NUM_NODES; node++)
        for (int label = 0; label < CLASSES; label++)
            printf("%.7f%c", logits[node][label], label + 1 < CLASSES ? ' ' : '\n');
    return 0;
}
