/* Written by kernlet.compile. */
#include "gin_i8.h"

#define TRY(call)                           \
    do {                                    \
        const kl_status status = (call);    \
        if (status != KL_OK) return status; \
    } while (0)

static const int32_t convs_0_nn_lins_0_packed[] = {
    1263271937, 3, 2, 1002450945, 1002348307, 2139103872, 11652481, 12362111, 0, 0, -32896, -4608,
    0, 0, 1586283903, 1088537023, 0, 0, 63992,
};
static const int8_t convs_0_constant[] = {-63, -128};
static const int32_t convs_0_nn_lins_1_packed[] = {
    1263271937, 2, 2, 985023980, 920605557, 2139127936, 32682, 32629, 0, 0, 10835, -65371, 0, 0,
    1073741835, 1210829171, 0, 0, 1,
};
static const float convs_0_nn_lins_1_scales[] = {6.6556336e-06f, 3.7526877e-06f};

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
        KL_INT8_MUT(model_quantize, nodes, 3, 0.0058650975f, -128)));
    /* convs.0.nn.lins.0 */
    TRY(kl_compact_linear_i8(KL_INT8(model_quantize, nodes, 3, 0.0058650975f, -128),
        convs_0_nn_lins_0_packed, 19,
        KL_INT8_MUT(convs_0_nn_lins_0_linear_i8, nodes, 2, 0.005817303f, 34)));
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
        KL_INT8(convs_0_nn_lins_0_linear_i8, nodes, 2, 0.005817303f, 34), NULL,
        KL_INT8_MUT(convs_0_aggr_module_sum, nodes, 2, 0.009185751f, 30)));
    /* convs.0 */
    TRY(kl_compact_add_i8(KL_INT8(convs_0_aggr_module_sum, nodes, 2, 0.009185751f, 30), 1.0f,
        KL_INT8(convs_0_nn_lins_0_linear_i8, nodes, 2, 0.005817303f, 34),
        KL_INT8_MUT(convs_0_add_i8, nodes, 2, 0.011450465f, 49)));
    TRY(kl_compact_add_i8(KL_INT8(convs_0_add_i8, nodes, 2, 0.011450465f, 49), 1.0f,
        KL_INT8(convs_0_constant, 1, 2, 0.0021204853f, 127),
        KL_INT8_MUT(convs_0_add_i8_2, nodes, 2, 0.0013906336f, -128)));
    /* convs.0.nn.lins.1 */
    TRY(kl_compact_linear_sums_i8(KL_INT8(convs_0_add_i8_2, nodes, 2, 0.0013906336f, -128),
        convs_0_nn_lins_1_packed, 19,
        KL_ROWS_MUT(i32, convs_0_nn_lins_1_linear_sums_i8, nodes, 2)));
    TRY(kl_compact_dequantize_sums(KL_ROWS(i32, convs_0_nn_lins_1_linear_sums_i8, nodes, 2),
        convs_0_nn_lins_1_scales, 2, KL_ROWS_MUT(f32, io->out, nodes, 2)));
    return KL_OK;
}
