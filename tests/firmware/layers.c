/* Neighbours, top-k, layer norm, element-wise functions, attention, bf16, PyG's norm and the samplers. */
#define PAINTED_WORDS 768
#include "harness.h"

enum { POINTS = 21, WIDTH = 7, K = 4 };
static ELEMENT x[POINTS * WIDTH], y[KL_LEN(x)], z[KL_LEN(x)], squares[POINTS * K], sums[2 * WIDTH];
static uint32_t near[POINTS * K];

#define MATRIX(view, array) view(array, POINTS, WIDTH)
#define NEAR KL_VIEW_MUT(u32, near, POINTS, K)

static void neighbours(void) {
    static uint32_t storage[KL_RADIUS_GRAPH_STORAGE_LEN(POINTS, K)];
    kl_graph graph;
    for (size_t width = 1; width <= WIDTH; width++) {
        CALL(TYPED(kl_knn), IN(x, POINTS, width), NULL, NEAR, OUT(squares, POINTS, K));
        REPORT_EXACT(near);
        CALL(TYPED(kl_knn), IN(x, 2 * width + 2, width), IN(y, POINTS, width), NEAR,
             OUT(squares, POINTS, K));
        REPORT_EXACT(squares);
    }
    EXPECT(KL_ERR_TOO_LARGE, TYPED(kl_knn), IN(x, K, 1), NULL, KL_VIEW_MUT(u32, near, K, K),
           OUT(squares, K, K));
    CALL(kl_graph_from_neighbours, &graph, POINTS, POINTS, K, near, storage);
    REPORT_EXACT(storage);
    CALL(TYPED(kl_radius_graph), &graph, MATRIX(IN, x), NULL, 1.5f, K, storage, KL_LEN(storage),
         squares, KL_LEN(squares));
    REPORT_EXACT(storage);
    for (int32_t largest = 0; largest <= 1; largest++) {
        CALL(TYPED(kl_top_k), MATRIX(IN, x), 1, largest, OUT(squares, POINTS, K), NEAR);
        REPORT_EXACT(near);
    }
}

static void layers(void) {
    CALL(TYPED(kl_layer_norm), MATRIX(IN, x), IN(y, WIDTH), IN(x, WIDTH), 0.1f, MATRIX(OUT, z));
    REPORT_CLOSE(z, SUM_BOUND(WIDTH));
    CALL(TYPED(kl_layer_norm_in_place), MATRIX(OUT, z), NULL, NULL, 0.1f);
    REPORT_CLOSE(z, 4 * SUM_BOUND(WIDTH));
    CALL(TYPED(kl_layer_norm_backward), MATRIX(IN, x), IN(y, WIDTH), 0.1f, MATRIX(IN, y),
         MATRIX(OUT, z), OUT(sums, WIDTH), KL_VIEW_MUT_AT(TYPE, sums + WIDTH, WIDTH, WIDTH));
    REPORT_CLOSE(z, 4 * SUM_BOUND(WIDTH));
    REPORT_CLOSE(sums, SUM_BOUND(POINTS));
    CALL(TYPED(kl_log_softmax), MATRIX(IN, x), 1, MATRIX(OUT, z));
    CALL(TYPED(kl_log_softmax_in_place), MATRIX(OUT, z), 0);
    REPORT_CLOSE(z, 100 * EPSILON);
    for (kl_activation kind = KL_GELU; kind <= KL_SOFTPLUS; kind++) {
        CALL(TYPED(kl_activate), kind, 0, MATRIX(IN, x), MATRIX(OUT, z));
        REPORT_CLOSE(z, 8 * EPSILON);
        EXPECT(kind == KL_SOFTPLUS ? KL_OK : KL_ERR_OUT_OF_DOMAIN, TYPED(kl_activate_backward_in_place),
               kind, 0, MATRIX(IN, x), MATRIX(OUT, z));
    }
    REPORT_CLOSE(z, 8 * EPSILON);
    for (kl_function function = KL_EXP; function <= KL_CLAMP; function++) {
        CALL(TYPED(kl_unary), KL_CLAMP, 0.125f, 1, MATRIX(IN, x), MATRIX(OUT, z));
        CALL(TYPED(kl_unary_in_place), function, 0, 0.5f, MATRIX(OUT, z));
        REPORT_CLOSE(z, function <= KL_LOG ? 8 * EPSILON : 0);
    }
    CALL(TYPED(kl_extremum), KL_REDUCE_MAX, MATRIX(IN, x), IN(y, WIDTH), MATRIX(OUT, z));
    CALL(TYPED(kl_extremum_in_place), KL_REDUCE_MIN, MATRIX(OUT, z), MATRIX(IN, y));
    REPORT_EXACT(z);
}

/* The first node has more edges than a block. */
static void attention(void) {
    enum { EDGES = 300, HEADS = 3, COLUMNS = 2 };
    static uint32_t indptr[POINTS + 1], src[EDGES];
    static kl_bf16 halves[KL_LEN(x)];
    static float singles[KL_LEN(x)], weights[EDGES];
    kl_graph graph;
    for (uint32_t node = 1; node <= POINTS; node++) indptr[node] = EDGES - 2 * (POINTS - node);
    for (uint32_t edge = 0; edge < EDGES; edge++) src[edge] = edge * 5 % POINTS, weights[edge] = 0.25f;
    CALL(kl_graph_from_csr, &graph, POINTS, POINTS, EDGES, indptr, src, NULL, NULL, 0);
    CALL(TYPED(kl_additive_attention), &graph, IN(x, POINTS, HEADS), IN(y, POINTS, HEADS), 0.25f,
         IN(x, POINTS, HEADS, COLUMNS), OUT(z, POINTS, HEADS, COLUMNS));
    REPORT_CLOSE(z, 320 * EPSILON);
    CALL(TYPED(kl_dot_attention), &graph, IN(x, POINTS, 1, 3), IN(y, POINTS, 1, 3), 0.5f,
         IN(y, POINTS, 1, WIDTH), OUT(z, POINTS, 1, WIDTH));
    REPORT_CLOSE(z, 320 * EPSILON);

    /* Eighths, whose sums are exact. */
    for (size_t at = 0; at < KL_LEN(x); at++) singles[at] = (float)(int)(x[at] * 8) * 0.12501f;
    CALL(kl_convert_f32_bf16, KL_VIEW(f32, singles, KL_LEN(x)), KL_VIEW_MUT(bf16, halves, KL_LEN(x)));
    for (int is_weighted = 0; is_weighted <= 1; is_weighted++) {
        CALL(kl_gspmm_bf16, &graph, KL_VIEW(bf16, halves, POINTS, WIDTH),
             is_weighted ? KL_VIEW(f32, weights, EDGES) : NULL, KL_VIEW_MUT(f32, singles, POINTS, WIDTH));
        REPORT_EXACT(singles);
    }
    CALL(kl_convert_bf16_f32, KL_VIEW(bf16, halves, KL_LEN(x)), KL_VIEW_MUT(f32, singles, KL_LEN(x)));
    REPORT_EXACT(singles);
}

static void normalisation(void) {
    static const uint32_t src[] = {0, 1, 2, 2}, dst[] = {2, 2, 2, 0};
    static const ELEMENT weights[] = {1, 2, 3, 4};
    static uint32_t new_src[7], new_dst[7];
    static ELEMENT norm[7], scratch[3];
    size_t len;
    CALL(TYPED(kl_replace_self_loops), 3, 4, src, dst, weights, 2, 7, new_src, new_dst, norm, &len);
    CHECK(len == 6 && new_src[2] == 2 && new_dst[2] == 0 && norm[3] == 2 && norm[5] == 3);
    CALL(TYPED(kl_pyg_norm), 3, len, new_src, new_dst, norm, scratch);
    REPORT_EXACT(norm);
}

static void samplers(kl_rng *rng) {
    static const ELEMENT a[WIDTH] = {0.01f, 0.75f, 1, 9.5f, 10, 300, 2e9f}, b[] = {0.5f};
    static uint32_t counts[KL_LEN(x)];
    uint64_t scratch[WIDTH];
    for (int round = 0; round < 4; round++) {
        CALL(TYPED(kl_exponential), rng, IN(a, WIDTH), MATRIX(OUT, z));
        REPORT_EXACT(z);
        CALL(TYPED(kl_gamma), rng, IN(a, WIDTH), IN(b, 1), MATRIX(OUT, z));
        REPORT_EXACT(z);
        CALL(TYPED(kl_beta), rng, IN(b, 1), IN(a, WIDTH), MATRIX(OUT, z));
        REPORT_EXACT(z);
        CALL(TYPED(kl_poisson), rng, IN(a, WIDTH), KL_VIEW_MUT(u32, counts, POINTS, WIDTH));
        REPORT_EXACT(counts);
    }
    CALL(TYPED(kl_categorical), rng, IN(a, 5), KL_VIEW_MUT(u32, counts, 100), scratch, WIDTH);
    REPORT_EXACT(counts);
    EXPECT(KL_ERR_OUT_OF_DOMAIN, TYPED(kl_gamma), rng, MATRIX(IN, x), IN(b, 1), MATRIX(OUT, z));
}

int main(void) {
    kl_rng rng = seeded();
    RANDOMIZE(&rng, x);
    RANDOMIZE(&rng, y);
    neighbours();
    layers();
    attention();
    normalisation();
    samplers(&rng);
    return 0;
}
