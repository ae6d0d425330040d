/* Written by kernlet's npz-to-header. */
#ifndef KERNLET_EXPORT_model_H
#define KERNLET_EXPORT_model_H

#include <math.h>

#include "kernlet.h"

static const uint32_t model_indptr[] = {
    0u, 6u, 8u, 13u, 16u, 20u, 22u, 28u,
    31u, 35u, 36u, 41u, 42u,
};
static const uint32_t model_src[] = {
    5u, 9u, 8u, 7u, 4u, 0u, 2u, 1u,
    1u, 4u, 10u, 10u, 2u, 5u, 6u, 3u,
    5u, 0u, 5u, 4u, 6u, 5u, 0u, 3u,
    1u, 0u, 10u, 6u, 0u, 0u, 7u, 3u,
    1u, 5u, 8u, 9u, 1u, 0u, 8u, 1u,
    10u, 11u,
};
static const uint32_t model_edge_id[] = {
    2u, 10u, 21u, 25u, 29u, 30u, 18u, 31u,
    7u, 12u, 17u, 23u, 32u, 6u, 15u, 33u,
    13u, 16u, 22u, 34u, 27u, 35u, 0u, 4u,
    20u, 26u, 28u, 36u, 3u, 8u, 37u, 1u,
    11u, 14u, 38u, 39u, 5u, 9u, 19u, 24u,
    40u, 41u,
};
#define model_NUM_NODES 12
#define model_NUM_EDGES 42

/* scratch: at least KL_GRAPH_SCRATCH_LEN(model_NUM_EDGES), free again on return. */
static inline kl_status model_graph(kl_graph *graph, uint32_t *scratch, size_t scratch_len) {
    return kl_graph_from_csr(graph, model_NUM_NODES, model_NUM_NODES, model_NUM_EDGES,
                             model_indptr, model_src, model_edge_id, scratch, scratch_len);
}

static const float model_features_data[] = {
    0x1.d021f8p-2f, 0x1.2464acp+0f, 0x1.fd279cp-3f, -0x1.c680aap+0f, -0x1.a1d514p-6f,
    -0x1.05f8fep+0f, -0x1.313f2ep-1f, -0x1.016a76p+0f, 0x1.b6d3cap-2f, 0x1.79e03cp+0f,
    -0x1.c9702cp+0f, 0x1.9c3dc6p+0f, -0x1.686d02p-1f, -0x1.7b6ca2p-3f, -0x1.fe1286p-1f,
    -0x1.a99a4ap-1f, 0x1.a3cfd0p-2f, 0x1.a240e4p-2f, 0x1.080ddep-2f, 0x1.185352p+0f,
    -0x1.035236p-1f, 0x1.98ae18p-4f, -0x1.4ed59ap-1f, 0x1.76a08ep-1f, -0x1.74ec74p+0f,
    0x1.9be330p+0f, 0x1.8014f2p-4f, -0x1.427eeap+0f, 0x1.04bea4p-2f, -0x1.01008cp-1f,
    -0x1.0a8c16p+0f, 0x1.76ebbap-1f, 0x1.4ebaa6p+0f, -0x1.29ad2ep+0f, 0x1.ea078ep-4f,
    -0x1.4e19e6p-3f, 0x1.52a8f6p-1f, 0x1.309ea2p+0f, 0x1.a210bcp-1f, -0x1.d3b95ep-1f,
    -0x1.6a4c42p-2f, 0x1.872172p-1f, -0x1.2d8af2p-1f, -0x1.86f63cp-1f, 0x1.421ca2p-3f,
    0x1.41036cp+0f, 0x1.53d82ap+0f, -0x1.fb4ba8p-2f, 0x1.8cb3eep+0f, 0x1.63f8ecp-2f,
    0x1.7cf5fcp-4f, 0x1.3abf3ep-1f, -0x1.4a11a4p-1f, -0x1.25e93cp-2f, 0x1.a91da8p+1f,
    -0x1.9bb5b6p-2f, -0x1.6cad34p-1f, -0x1.3d7526p-1f, -0x1.d3386ap-3f, -0x1.941bcep-1f,
};
static const size_t model_features_shape[] = {
    12u, 5u,
};
static const kl_view_f32 model_features[1] = {{
    model_features_data, 60, 0, 2, model_features_shape, NULL}};

static const float model_logits_data[] = {
    0x1.11ace2p+0f, -0x1.082260p+0f, -0x1.b103b8p-1f, 0x1.11ace2p+0f, -0x1.082260p+0f,
    -0x1.b103b8p-1f, 0x1.11ace2p+0f, -0x1.082260p+0f, -0x1.b103b8p-1f, 0x1.d7a042p-1f,
    -0x1.0079b8p+0f, -0x1.35fb8ep-1f, 0x1.11ace2p+0f, -0x1.082260p+0f, -0x1.b103b8p-1f,
    0x1.46e168p-3f, -0x1.b21496p-1f, 0x1.438214p-1f, 0x1.11ace2p+0f, -0x1.082260p+0f,
    -0x1.b103b8p-1f, -0x1.f92d78p-2f, -0x1.6e74c4p-1f, 0x1.b155a0p+0f, 0x1.11ace2p+0f,
    -0x1.082260p+0f, -0x1.b103b8p-1f, -0x1.f303d0p-2f, -0x1.6ab762p+1f, 0x1.ccd226p+1f,
    0x1.11ace2p+0f, -0x1.082260p+0f, -0x1.b103b8p-1f, -0x1.e55cf4p-1f, -0x1.94cc2cp-1f,
    0x1.9ddf7ep+1f,
};
static const size_t model_logits_shape[] = {
    12u, 3u,
};
static const kl_view_f32 model_logits[1] = {{
    model_logits_data, 36, 0, 2, model_logits_shape, NULL}};

static const float model_conv_weight_data[] = {
    -0x1.2ab0f6p-1f, 0x1.3f26b0p+0f, 0x1.838b5ap-3f, 0x1.3c6c04p-2f, -0x1.4ad6fcp-1f,
    -0x1.8b627cp-3f, -0x1.3840eap-2f, -0x1.4b3a7ap+0f, 0x1.d47dbep-1f, 0x1.05c90ap-4f,
    0x1.0bd6a4p+0f, -0x1.9bf99cp-3f, -0x1.b6a8e0p+0f, 0x1.582e10p+0f, 0x1.744dd6p-1f,
    0x1.84d2aap+0f, -0x1.a07042p+0f, 0x1.156f7ap+0f, 0x1.591334p-3f, 0x1.e2a4e2p-3f,
};
static const size_t model_conv_weight_shape[] = {
    5u, 4u,
};
static const kl_view_f32 model_conv_weight[1] = {{
    model_conv_weight_data, 20, 0, 2, model_conv_weight_shape, NULL}};

static const float model_conv_bias_data[] = {
    0x1.9ee3d0p-5f, -0x1.93a804p-2f, -0x1.dceaecp-2f, 0x1.606c52p-4f,
};
static const size_t model_conv_bias_shape[] = {
    4u,
};
static const kl_view_f32 model_conv_bias[1] = {{
    model_conv_bias_data, 4, 0, 1, model_conv_bias_shape, NULL}};

static const float model_head_weight_data[] = {
    -0x1.1d2a8ep+0f, -0x1.77bc74p-1f, -0x1.31c9dap-1f, 0x1.94f39cp-4f, 0x1.cd7828p-3f,
    -0x1.4b4b28p-1f, 0x1.6c1ec4p-4f, -0x1.7bba8ap-2f, 0x1.cf513ep+0f, 0x1.576aeep+0f,
    0x1.3b81b0p-4f, 0x1.869622p+0f,
};
static const size_t model_head_weight_shape[] = {
    3u, 4u,
};
static const kl_view_f32 model_head_weight[1] = {{
    model_head_weight_data, 12, 0, 2, model_head_weight_shape, NULL}};

static const float model_head_bias_data[] = {
    0x1.11ace2p+0f, -0x1.082260p+0f, -0x1.b103b8p-1f,
};
static const size_t model_head_bias_shape[] = {
    3u,
};
static const kl_view_f32 model_head_bias[1] = {{
    model_head_bias_data, 3, 0, 1, model_head_bias_shape, NULL}};

#endif
