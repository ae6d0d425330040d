/* The operators that exist for every element type. IS_INTEGER says which kind this one is. */
#include "harness.h"

enum { SAMPLES = 90, CHANNELS = 3 };

static ELEMENT x[SAMPLES * CHANNELS];
static uint64_t scratch[KL_SPEARMAN_MATRIX_SCRATCH_LEN(SAMPLES, CHANNELS)];

static void draw_samples(kl_rng *rng) {
    CALL(TYPED(kl_bernoulli), rng, 0.25f, OUT(x, KL_LEN(x)));
    REPORT_EXACT(x);
#if IS_INTEGER
    const ELEMENT greatest = (ELEMENT)(UINT64_MAX >> (65 - 8 * sizeof(ELEMENT)));
    CALL(TYPED(kl_integers), rng, (ELEMENT)-1 < 1 ? -greatest : 0, greatest, OUT(x, KL_LEN(x)));
#else
    CALL(TYPED(kl_normal), rng, 0, 1, OUT(x, KL_LEN(x)));
    x[3] = x[30] = (ELEMENT)__builtin_nan("");
    x[6] = (ELEMENT)__builtin_inf();
#endif
    for (size_t at = 7; at < KL_LEN(x); at += 7) x[at] = 5;
    CALL(TYPED(kl_shuffle), rng, OUT(x, SAMPLES, CHANNELS));
    REPORT_EXACT(x);
}

#define RANKS_AS(result, element)                                                                  \
    do {                                                                                           \
        static element out[SAMPLES * CHANNELS];                                                    \
        for (int32_t choice = 0; choice < 10; choice++) {                                          \
            const kl_rank_options options = {choice % 5 ? 0x500 + choice % 5 : 0,                  \
                                             choice % 3 ? 0x600 + choice % 3 : 0, choice % 2,      \
                                             choice / 4 % 2};                                      \
            CALL(JOIN(TYPED(kl_rank), result), IN(x, SAMPLES, CHANNELS), 0, &options,              \
                 KL_VIEW_MUT(result, out, SAMPLES, CHANNELS), scratch,                             \
                 choice < 5 ? KL_RANK_SCRATCH_LEN(SAMPLES) : KL_RANK_FAST_SCRATCH_LEN(SAMPLES));   \
            REPORT_EXACT(out);                                                                     \
        }                                                                                          \
        CALL(JOIN(TYPED(kl_spearman_matrix), result), IN(x, SAMPLES, CHANNELS),                    \
             KL_VIEW_MUT(result, out, CHANNELS, CHANNELS), scratch, KL_LEN(scratch));              \
        CALL(JOIN(TYPED(kl_spearman), result), IN(x, SAMPLES),                                     \
             KL_VIEW_AT(TYPE, x + SAMPLES, SAMPLES, SAMPLES), &out[20], scratch,                   \
             KL_SPEARMAN_SCRATCH_LEN(SAMPLES));                                                    \
        REPORT_EXACT(out);                                                                         \
    } while (0)

static void ranks(void) {
    static uint32_t order[SAMPLES * CHANNELS];
    RANKS_AS(f32, float);
    RANKS_AS(f64, double);
    CALL(TYPED(kl_argsort), IN(x, KL_LEN(x)), 0, 1, KL_VIEW_MUT(u32, order, KL_LEN(x)), scratch,
         KL_LEN(x));
    REPORT_EXACT(order);
}

static void grids(void) {
    static ELEMENT across[4], down[3], first[12], second[12], points[24];
    size_t len;
    kl_shape shape;
    CALL(TYPED(kl_arange_len), 3, 14, 3, &len);
    CHECK(len == KL_LEN(across));
    CALL(TYPED(kl_arange), 3, 3, OUT(across, 4));
    CALL(TYPED(kl_arange), 100, 1, OUT(down, 3));
    const TYPED(kl_view) axes[] = {*IN(across, 4), *IN(down, 3)};
    const TYPED(kl_view_mut) outputs[] = {*OUT(first, 3, 4), *OUT(second, 3, 4)};

    CALL(TYPED(kl_meshgrid_shape), 2, KL_INDEXING_XY, axes, &shape);
    CHECK(shape.ndim == 2 && shape.shape[0] == 3 && shape.shape[1] == 4);
    CALL(TYPED(kl_meshgrid), 2, KL_INDEXING_XY, axes, outputs);
    CHECK(first[6] == 9 && second[6] == 101);
    REPORT_EXACT(first);
    REPORT_EXACT(second);

    CALL(TYPED(kl_meshgrid_stacked_shape), 2, KL_INDEXING_IJ, KL_STACK_LAST, axes, &shape);
    CHECK(shape.ndim == 3 && shape.len == KL_LEN(points));
    CALL(TYPED(kl_meshgrid_stacked), 2, KL_INDEXING_IJ, KL_STACK_LAST, axes, OUT(points, 4, 3, 2));
    CHECK(points[10] == 6 && points[11] == 102);
    REPORT_EXACT(points);
}

static void copies(void) {
    enum { FEW = 8 };
    static ELEMENT turned[CHANNELS * FEW];
    CALL(TYPED(kl_copy), TRANSPOSED(x, FEW, CHANNELS), OUT(turned, CHANNELS, FEW));
    CALL(TYPED(kl_fill), 9, OUT(turned, 2));
    CHECK(turned[1] == 9 && turned[FEW] == x[1]);
    REPORT_EXACT(turned);
#if IS_INTEGER
    static float narrow[FEW];
    static double wide[FEW];
    CALL(JOIN(TYPED(kl_convert), f32), IN(x, FEW), KL_VIEW_MUT(f32, narrow, FEW));
    CALL(JOIN(TYPED(kl_convert), f64), IN(x, FEW), KL_VIEW_MUT(f64, wide, FEW));
    CHECK(narrow[5] == (float)x[5] && wide[5] == (double)x[5]);
    REPORT_EXACT(narrow);
    REPORT_EXACT(wide);
#endif
}

int main(void) {
    kl_rng rng = seeded();
    draw_samples(&rng);
    ranks();
    grids();
    copies();
    return 0;
}
