/* Written by kernlet.compile. */
#include "gin_i8.h"

#define TRY(call)                           \
    do {                                    \
        const kl_status status = (call);    \
        if (status != KL_OK) return status; \
    } while (0)

static const int32_t convs_0_nn_lins_0_packed[] = {
    1263271937, 3, 2, 1002476033, 1004578045, 2139150464, 2380161, 8804479, 0, 0, -1280, 11904, 0,
    0, 2094297765, 2032178341, 0, 0, 63736,
};
static const int8_t convs_0_constant[] = {-128, -2};
static const int32_t convs_0_nn_lins_1_packed[] = {
    1263271937, 2, 2, 1006547175, 941581117, 2139127936, 59519, 33141, 0, 0, 31442, -16156, 0, 0,
    1073741831, 1136484257, 0, 0, 1,
};
static const float convs_0_nn_lins_1_scales[] = {3.8000977e-05f, 2.0110752e-05f};

kl_status gin_i8_run(const gin_i8_io *io, void *arena, size_t arena_bytes) {
    if (io == NULL) return KL_ERR_NULL;
    const size_t nodes = io->num_nodes;
    if (nodes == 0) return KL_ERR_OUT_OF_DOMAIN;
    if (nodes > GIN_I8_MAX_NODES) return KL_ERR_TOO_LARGE;
    const size_t edges = io->num_edges;
    if (edges > GIN_I8_MAX_EDGES) return KL_ERR_TOO_LARGE;
    if (arena_bytes < GIN_I8_ARENA_BYTES) return KL_ERR_TOO_SHORT;
    TRY(kl_compact_check_arrays(
        6, 2, (const kl_array[]){
            {arena, GIN_I8_ARENA_BYTES / 4, 0},
            {io->out, nodes * 2, 0},
            {io->src, edges, 0},
            {io->dst, edges, 0},
            {io->x, nodes * 3, 0},
            {io, sizeof *io / 4, 0}}));

    int8_t *const model_quantize = (int8_t *)arena;
    int8_t *const convs_0_nn_lins_0_linear_i8 = (int8_t *)arena + 692;
    uint32_t *const convs_0_aggr_module_spare = (uint32_t *)arena;
    uint32_t *const convs_0_aggr_module_edge_offsets = (uint32_t *)arena + 144;
    uint32_t *const convs_0_aggr_module_spare_2 = (uint32_t *)arena + 72;
    uint32_t *const convs_0_aggr_module_edge_order = (uint32_t *)arena;
    uint32_t *const convs_0_aggr_module_gather_indices = (uint32_t *)arena + 72;
    int8_t *const convs_0_aggr_module_sum = (int8_t *)arena;
    int8_t *const convs_0_add_i8 = (int8_t *)arena + 56;
    int8_t *const convs_0_add_i8_2 = (int8_t *)arena + 224;
    int32_t *const convs_0_nn_lins_1_linear_sums_i8 = (int32_t *)arena;

    /* the input */
    TRY(kl_compact_check_indices(edges, io->src, nodes));
    TRY(kl_compact_check_indices(edges, io->dst, nodes));
    /* forward */
    TRY(kl_compact_quantize_i8(KL_ROWS(f32, io->x, nodes, 3),
        KL_INT8_MUT(model_quantize, nodes, 3, 0.00587678f, -128)));
    /* convs.0.nn.lins.0 */
    TRY(kl_compact_linear_i8(KL_INT8(model_quantize, nodes, 3, 0.00587678f, -128),
        convs_0_nn_lins_0_packed, 19,
        KL_INT8_MUT(convs_0_nn_lins_0_linear_i8, nodes, 2, 0.0068556056f, -40)));
    /* convs.0.aggr_module */
    TRY(kl_compact_sort_edges(nodes, edges, io->dst, convs_0_aggr_module_edge_offsets,
        convs_0_aggr_module_spare));
    TRY(kl_compact_sort_edges(nodes, edges, io->dst, convs_0_aggr_module_spare_2,
        convs_0_aggr_module_edge_order));
    if (edges > 0) {
        TRY(kl_compact_gather_indices(edges, io->src, edges, convs_0_aggr_module_edge_order,
            convs_0_aggr_module_gather_indices));
    }
    TRY(kl_compact_aggregate_i8(KL_REDUCE_SUM, convs_0_aggr_module_edge_offsets, edges,
        convs_0_aggr_module_gather_indices,
        KL_INT8(convs_0_nn_lins_0_linear_i8, nodes, 2, 0.0068556056f, -40), NULL,
        KL_INT8_MUT(convs_0_aggr_module_sum, nodes, 2, 0.0112929605f, -55)));
    /* convs.0 */
    TRY(kl_compact_add_i8(KL_INT8(convs_0_aggr_module_sum, nodes, 2, 0.0112929605f, -55), 1.0f,
        KL_INT8(convs_0_nn_lins_0_linear_i8, nodes, 2, 0.0068556056f, -40),
        KL_INT8_MUT(convs_0_add_i8, nodes, 2, 0.013128052f, -45)));
    TRY(kl_compact_add_i8(KL_INT8(convs_0_add_i8, nodes, 2, 0.013128052f, -45), 1.0f,
        KL_INT8(convs_0_constant, 1, 2, 0.002152743f, 127),
        KL_INT8_MUT(convs_0_add_i8_2, nodes, 2, 0.0077725532f, -128)));
    /* convs.0.nn.lins.1 */
    TRY(kl_compact_linear_sums_i8(KL_INT8(convs_0_add_i8_2, nodes, 2, 0.0077725532f, -128),
        convs_0_nn_lins_1_packed, 19,
        KL_ROWS_MUT(i32, convs_0_nn_lins_1_linear_sums_i8, nodes, 2)));
    TRY(kl_compact_dequantize_sums(KL_ROWS(i32, convs_0_nn_lins_1_linear_sums_i8, nodes, 2),
        convs_0_nn_lins_1_scales, 2, KL_ROWS_MUT(f32, io->out, nodes, 2)));
    return KL_OK;
}
