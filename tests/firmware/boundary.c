/* Graphs and generators, and calls that must be refused with everything left as it was. */
#include "harness.h"

static float arena[32];
static uint64_t scratch[4];
static const size_t TWO[] = {2, 2, 2, 2, 2, 2, 2, 2, 2};

#define REFUSE(expected, function, ...)                                                            \
    do {                                                                                           \
        const uint32_t before_ = digest_of(1, arena, sizeof arena);                                \
        EXPECT(expected, function, __VA_ARGS__);                                                   \
        CHECK(digest_of(1, arena, sizeof arena) == before_);                                       \
    } while (0)

#define AT(start, ...) KL_VIEW_AT(f32, arena + (start), 32 - (start), __VA_ARGS__)
#define MUT_AT(start, ...) KL_VIEW_MUT_AT(f32, arena + (start), 32 - (start), __VA_ARGS__)

static void graphs(void) {
    static const uint32_t indptr[] = {0, 2, 3}, src[] = {1, 2, 0}, ids[] = {2, 0, 1};
    static const uint32_t falling[] = {0, 4, 3}, repeated[] = {2, 0, 2};
    uint32_t seen[KL_GRAPH_SCRATCH_LEN(3)], storage[KL_GRAPH_STORAGE_LEN(3, 3)], degrees[3];
    size_t num_src, num_dst, num_edges;
    kl_graph graph, other, zero = {{0}};

    CALL(kl_graph_from_csr, &graph, 3, 2, 3, indptr, src, ids, seen, KL_LEN(seen));
    CALL(kl_graph_in_degrees, &graph, degrees, 2);
    CHECK(degrees[0] == 2 && degrees[1] == 1);
    CALL(kl_graph_reversed, &other, &graph, storage, KL_LEN(storage));
    CALL(kl_graph_out_degrees, &other, degrees, 2);
    CHECK(degrees[0] == 2 && degrees[1] == 1);
    CALL(kl_graph_rows, &other, &other, 1, 3);
    CALL(kl_graph_size, &other, &num_src, &num_dst, &num_edges);
    CHECK(num_src == 2 && num_dst == 2 && num_edges == 3);

    REFUSE(KL_ERR_BAD_INDPTR, kl_graph_from_csr, &graph, 3, 2, 3, falling, src, NULL, NULL, 0);
    REFUSE(KL_ERR_INDEX_OUT_OF_RANGE, kl_graph_from_csr, &graph, 2, 2, 3, indptr, src, NULL, NULL, 0);
    REFUSE(KL_ERR_REPEATED_EDGE_ID, kl_graph_from_csr, &graph, 3, 2, 3, indptr, src, repeated, seen, 1);
    REFUSE(KL_ERR_TOO_LARGE, kl_graph_from_csr, &graph, 3, SIZE_MAX, 3, indptr, src, NULL, NULL, 0);
    REFUSE(KL_ERR_BAD_RANGE, kl_graph_rows, &graph, &graph, 1, 3);
    REFUSE(KL_ERR_WRONG_LENGTH, kl_graph_in_degrees, &graph, degrees, 3);
    REFUSE(KL_ERR_OVERLAP, kl_graph_in_degrees, &other, storage, 2);
    REFUSE(KL_ERR_BAD_GRAPH, kl_graph_in_degrees, &zero, degrees, 0);
    REFUSE(KL_ERR_PARTIAL_GRAPH, kl_gsddmm_f32, &other, KL_OP_COPY_LHS, KL_ON_SRC, AT(0, 2), 0, NULL,
           MUT_AT(8, 3));
    REFUSE(KL_ERR_BAD_ENUM, kl_gspmm_f32, &graph, KL_REDUCE_SUM, KL_OP_COPY_LHS, AT(0, 3), NULL,
           MUT_AT(8, 2), NULL);
    REFUSE(KL_ERR_BAD_ENUM, kl_gspmm_f32, &graph, KL_OP_DOT, KL_REDUCE_SUM, AT(0, 3), AT(0, 3),
           MUT_AT(8, 2), NULL);
    REFUSE(KL_ERR_UNEXPECTED_ARG, kl_gspmm_f32, &graph, KL_OP_COPY_LHS, KL_REDUCE_SUM, AT(0, 3), NULL,
           MUT_AT(8, 2), KL_VIEW_MUT(u32, degrees, 2));
    REFUSE(KL_ERR_BROADCAST, kl_gspmm_f32, &graph, KL_OP_ADD, KL_REDUCE_SUM, AT(0, 3, 2), AT(0, 3, 3),
           MUT_AT(16, 2, 3), NULL);

    /* The refused calls have left the graph whole. */
    CALL(kl_gspmm_f32, &graph, KL_OP_COPY_RHS, KL_REDUCE_SUM, NULL, AT(1, 3), MUT_AT(30, 2), NULL);
    CHECK(arena[30] == arena[3] + arena[1] && arena[31] == arena[2]);
}

static void generators(void) {
    kl_rng rng, jumped, unseeded = {0, 0};
    uint32_t words[3], order[40];
    /* The first word of the PCG paper's demonstration program. */
    CALL(kl_rng_seed_pcg, &rng, 42, 54);
    jumped = rng;
    for (int at = 0; at < 3; at++) CALL(kl_rng_next, &rng, &words[at]);
    CHECK(words[0] == 0xa15c02b7);
    CALL(kl_rng_advance, &jumped, 3);

    REFUSE(KL_ERR_UNSEEDED, kl_uniform_f32, &unseeded, 0, 1, MUT_AT(0, 4));
    REFUSE(KL_ERR_BAD_INTERVAL, kl_uniform_f32, &rng, 1, 1, MUT_AT(0, 4));
    REFUSE(KL_ERR_OUT_OF_DOMAIN, kl_normal_f32, &rng, 0, -1, MUT_AT(0, 4));
    REFUSE(KL_ERR_OVERLAP, kl_integers_u64, &rng, 0, 9, KL_VIEW_MUT_AT(u64, &rng.increment, 1, 1));
    CHECK(memcmp(&rng, &jumped, sizeof rng) == 0);
    CALL(kl_permutation, &rng, KL_VIEW_MUT(u32, order, 40));
    REPORT_EXACT(order);
}

static void descriptors(void) {
    const float *odd = (const float *)((uintptr_t)arena + 2);
    const kl_rank_options method_nine = {9, 0, 0, 0};
    const kl_view_f32 nine_axes = {arena, 32, 0, 9, TWO, NULL};
    const kl_view_f32 backwards = {arena, 32, 0, 1, TWO, (const ptrdiff_t[]){-1}};
    const kl_view_mut_f32 coinciding = {arena, 32, 8, 1, TWO, (const ptrdiff_t[]){0}};

    REFUSE(KL_ERR_NULL, kl_mv_f32, AT(0, 2, 2), NULL, MUT_AT(8, 2));
    REFUSE(KL_ERR_NULL, kl_mv_f32, AT(0, 2, 2), KL_VIEW_AT(f32, NULL, 2, 2), MUT_AT(8, 2));
    REFUSE(KL_ERR_MISALIGNED, kl_mv_f32, AT(0, 2, 2), KL_VIEW_AT(f32, odd, 2, 2), MUT_AT(8, 2));
    REFUSE(KL_ERR_OVERLAP, kl_mv_f32, AT(0, 2, 2), AT(4, 2), MUT_AT(5, 2));
    REFUSE(KL_ERR_TOO_MANY_AXES, kl_mv_f32, &nine_axes, AT(4, 2), MUT_AT(8, 2));
    REFUSE(KL_ERR_BEFORE_BUFFER, kl_mv_f32, AT(0, 2, 2), &backwards, MUT_AT(8, 2));
    REFUSE(KL_ERR_OVERLAPPING_ELEMENTS, kl_mv_f32, AT(0, 2, 2), AT(4, 2), &coinciding);
    REFUSE(KL_ERR_TOO_SHORT, kl_mv_f32, AT(0, 2, 2), AT(4, 2), MUT_AT(31, 2));
    REFUSE(KL_ERR_WRONG_NDIM, kl_mv_f32, AT(0, 2, 2), AT(4, 2, 1), MUT_AT(8, 2));
    REFUSE(KL_ERR_WRONG_SHAPE, kl_mv_f32, AT(0, 2, 2), AT(4, 3), MUT_AT(8, 2));
    REFUSE(KL_ERR_BAD_ENUM, kl_rank_f32_f32, AT(0, 4), 0, &method_nine, MUT_AT(8, 4), scratch, 4);
    REFUSE(KL_ERR_AXIS_OUT_OF_RANGE, kl_rank_f32_f32, AT(0, 4), 1, NULL, MUT_AT(8, 4), scratch, 4);
    REFUSE(KL_ERR_TOO_SHORT, kl_rank_f32_f32, AT(0, 4), 0, NULL, MUT_AT(8, 4), scratch, 3);
    CHECK(strcmp(kl_status_text(-1), "unknown status") == 0 && strcmp(kl_version(), KL_VERSION) == 0);
    CHECK(kl_rank_fast_scratch_len(100) == KL_RANK_FAST_SCRATCH_LEN(100) && *kl_backend_name());
}

/* Each of these products wraps round to a small number in a size_t, of 32 bits on the boards. */
static void overflows(void) {
    const size_t root = (size_t)1 << (4 * sizeof(size_t)), quarter = SIZE_MAX / 4 + 1;
    const kl_view_f32 far = {arena, 32, 0, 1, (const size_t[]){5}, (const ptrdiff_t[]){quarter}};
    const kl_view_f32 endless = {arena, 32, 0, 1, &root, (const ptrdiff_t[]){0}};
    const kl_view_f32 axes[] = {endless, endless};
    uint32_t storage[8];
    kl_rng rng = seeded();
    kl_graph graph;
    kl_shape shape;

    REFUSE(KL_ERR_SIZE_OVERFLOW, kl_uniform_f32, &rng, 0, 1, MUT_AT(0, root, root));
    REFUSE(KL_ERR_SIZE_OVERFLOW, kl_uniform_f32, &rng, 0, 1, KL_VIEW_MUT_AT(f32, arena, quarter, 4));
    REFUSE(KL_ERR_SIZE_OVERFLOW, kl_mv_f32, AT(0, 1, 5), &far, MUT_AT(8, 1));
    REFUSE(KL_ERR_SIZE_OVERFLOW, kl_rank_f32_f32, AT(0, 4), 0, NULL, MUT_AT(8, 4), scratch, quarter);
    REFUSE(KL_ERR_SIZE_OVERFLOW, kl_meshgrid_shape_f32, 2, KL_INDEXING_IJ, axes, &shape);
    REFUSE(KL_ERR_SIZE_OVERFLOW, kl_graph_from_coo, &graph, 1, 1, 2 * quarter, storage, storage,
           storage + 4, 4);
    REFUSE(KL_ERR_TOO_SHORT, kl_graph_from_coo, &graph, 1, UINT32_MAX - 1, 0, NULL, NULL, storage, 8);
    /* No size overflows if an axis is empty. */
    CALL(kl_uniform_f32, &rng, 0, 1, KL_VIEW_MUT_AT(f32, NULL, 0, SIZE_MAX, 0, SIZE_MAX));
}

int main(void) {
    CALL(kl_arange_f32, 1, 1, MUT_AT(0, 32));
    graphs();
    generators();
    descriptors();
    overflows();
    return 0;
}
