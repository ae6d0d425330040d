/* Written by kernlet.compile. */
#include "gin.h"

#define TRY(call)                           \
    do {                                    \
        const kl_status status = (call);    \
        if (status != KL_OK) return status; \
    } while (0)

static const float convs_0_nn_lins_0_weights[] = {
    -0.5643892f, 0.5476487f, 0.35791126f, 0.3810857f, 0.16129081f, -0.52604556f,
};
static const float convs_0_constant[] = {-0.5489495f, -0.27847457f};
static const float convs_0_nn_lins_1_weights[] = {
    0.62091875f, 0.30261302f, -0.117782064f, -0.3286006f,
};
static const float convs_0_nn_lins_1_bias[] = {0.6938259f, -0.29917577f};

kl_status gin_run(const gin_io *io, void *arena, size_t arena_bytes) {
    if (io == NULL) return KL_ERR_NULL;
    const size_t nodes = io->num_nodes;
    if (nodes == 0) return KL_ERR_OUT_OF_DOMAIN;
    if (nodes > GIN_MAX_NODES) return KL_ERR_TOO_LARGE;
    const size_t edges = io->num_edges;
    if (edges > GIN_MAX_EDGES) return KL_ERR_TOO_LARGE;
    if (arena_bytes < GIN_ARENA_BYTES) return KL_ERR_TOO_SHORT;
    TRY(kl_compact_check_arrays(
        6, 2, (const kl_array[]){
            {arena, GIN_ARENA_BYTES / 4, 0},
            {io->out, nodes * 2, 0},
            {io->src, edges, 0},
            {io->dst, edges, 0},
            {io->x, nodes * 3, 0},
            {io, sizeof *io / 4, 0}}));

    float *const convs_0_nn_lins_0_linear = (float *)arena;
    float *const convs_0_sum_edges = (float *)arena + 56;
    float *const convs_0_add = (float *)arena;

    /* the input */
    TRY(kl_compact_check_indices(edges, io->src, nodes));
    TRY(kl_compact_check_indices(edges, io->dst, nodes));
    /* convs.0.nn.lins.0 */
    TRY(kl_compact_linear_f32(KL_FASTEST, KL_ROWS(f32, io->x, nodes, 3), convs_0_nn_lins_0_weights,
        NULL, 0, KL_ROWS_MUT(f32, convs_0_nn_lins_0_linear, nodes, 2)));
    /* convs.0 */
    TRY(kl_compact_sum_edges_f32(KL_FASTEST, edges, io->src, io->dst, NULL, 0, 1.0f,
        KL_ROWS(f32, convs_0_nn_lins_0_linear, nodes, 2),
        KL_ROWS_MUT(f32, convs_0_sum_edges, nodes, 2)));
    TRY(kl_compact_binary_f32(KL_FASTEST, KL_OP_ADD, KL_ROWS(f32, convs_0_sum_edges, nodes, 2),
        KL_ROWS(f32, convs_0_constant, 1, 2), KL_ROWS_MUT(f32, convs_0_add, nodes, 2)));
    /* convs.0.nn.act */
    TRY(kl_compact_activate_f32(KL_FASTEST, KL_RELU, 0, KL_ROWS(f32, convs_0_add, nodes, 2),
        KL_ROWS_MUT(f32, convs_0_add, nodes, 2)));
    /* convs.0.nn.lins.1 */
    TRY(kl_compact_linear_f32(KL_FASTEST, KL_ROWS(f32, convs_0_add, nodes, 2),
        convs_0_nn_lins_1_weights, convs_0_nn_lins_1_bias, 0, KL_ROWS_MUT(f32, io->out, nodes, 2)));
    return KL_OK;
}
