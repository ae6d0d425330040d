/* Races each operator of cases.h with its plain loop, and checks that their results agree. Each
 * stretch between two calls of mark is followed by a line that names it, for scripts/cycles. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernlet.h"
#include "plain.h"

#ifdef WITH_CMSIS
#include "arm_math.h"
#define ARM_MATRIX(data, rows, columns) (&(arm_matrix_instance_f32){rows, columns, (float *)(data)})
#endif

enum { ROWS = 60, OUTPUTS = 40, EDGES = 300, CAPACITY = EDGES * (WIDTH < 14 ? 14 : WIDTH) };

/* The least sizes leave a call little but its checks. */
typedef struct {
    size_t rows, width, outputs, edges;
    kl_graph graph;
    uint32_t indptr[ROWS + 1], src[EDGES], dst[EDGES], labels[ROWS];
} problem;
static problem full = {.rows = ROWS, .width = WIDTH, .outputs = OUTPUTS, .edges = EDGES};
static problem least = {.rows = 2, .width = 2, .outputs = 2, .edges = 2};

static float inputs[4][CAPACITY], before[CAPACITY], ours[CAPACITY], theirs[CAPACITY];
static int16_t samples[CAPACITY];
static uint32_t counts[EDGES];
static uint64_t scratch[3 * EDGES];
static kl_graph built;
static const kl_adam_f32 adam = {0.01f, 0.9f, 0.999f, 1e-8f, 0};

#define EACH(index, count) for (size_t index = 0; index < (count); index++)
#define CELLS EACH(r, rows) EACH(c, width)
#define IN_EDGES for (size_t k = indptr[r]; k < indptr[r + 1]; k++)
#define BELOW(indices, count, bound)                                                               \
    EACH(at, count) if (indices[at] >= (bound)) return KL_ERR_INDEX_OUT_OF_RANGE;
#define RISING                                                                                     \
    if (indptr[0] != 0 || indptr[rows] != edges) return KL_ERR_BAD_INDPTR;                         \
    EACH(at, rows) if (indptr[at] > indptr[at + 1]) return KL_ERR_BAD_INDPTR;
#define X_RC x[r * width + c]
#define X_SRC x[src[k] * width + c]
#define E_KC e[k * width + c]
#define OUT_RC out[r * width + c]
#define OUT_SRC out[src[k] * width + c]

#define IN(data, ...) KL_VIEW_AT(f32, data, CAPACITY, __VA_ARGS__)
#define AFTER(start, ...) KL_VIEW_MUT_AT(f32, out + (start), CAPACITY - (start), __VA_ARGS__)
#define WORDS_AFTER(start, ...) KL_VIEW_MUT_AT(u32, words + (start), CAPACITY - (start), __VA_ARGS__)
#define OUT(...) AFTER(0, __VA_ARGS__)
#define WORDS(...) WORDS_AFTER(0, __VA_ARGS__)
#define X IN(x, rows, width)
#define Y IN(y, rows, width)
#define E IN(e, edges, width)
#define LIKE_X OUT(rows, width)
#define SCRATCH scratch, KL_LEN(scratch)

/* `out` and `words` are one buffer, of which a contender uses each element as one or the other. */
#define INPUT const float *restrict
#define CONTENDER(name, ...)                                                                       \
    __attribute__((noipa)) static kl_status name(const problem *restrict p, INPUT x, INPUT y,      \
                                                 INPUT w, INPUT e, float *restrict out,            \
                                                 uint32_t *restrict words) {                       \
        const size_t rows = p->rows, width = p->width, len = rows * width;                         \
        const size_t outputs = p->outputs, edges = p->edges;                                       \
        const uint32_t *indptr = p->indptr, *src = p->src, *dst = p->dst, *labels = p->labels;     \
        const kl_graph *graph = &p->graph;                                                         \
        kl_rng rng = {0x0123456789abcdef, p->rows | 1};                                            \
        (void)(x || y || w || e || out || words || len || outputs || edges || indptr || src ||     \
               dst || labels || graph || rng.state);                                               \
        __VA_ARGS__;                                                                               \
        return KL_OK;                                                                              \
    }
#define CASE(name, label, comparison, call, ...)                                                   \
    CONTENDER(our_##name, return call) CONTENDER(plain_##name, __VA_ARGS__)
#ifdef WITH_CMSIS
#define CMSIS(name, ...) CONTENDER(cmsis_##name, __VA_ARGS__)
#else
#define CMSIS(name, ...)
#endif
#include "cases.h"
#undef CASE

__attribute__((noipa)) void mark(void) {}

typedef kl_status contender(const problem *, INPUT, INPUT, INPUT, INPUT, float *, uint32_t *);
typedef struct {
    const char *label;
    enum { CLOSE_VALUES, SAME_BITS, NORMAL_VALUES } comparison;
    size_t len;
} race;
#define CLOSE(len) CLOSE_VALUES, len
#define SAME(len) SAME_BITS, len
#define NORMAL(len) NORMAL_VALUES, len

static void require(int holds, const char *what) {
    if (holds) return;
    printf("failed: %s\n", what);
    exit(1);
}

static void run(const race *race, const char *who, contender *work, const problem *p, float *out) {
    EACH(at, race->len) out[at] = before[at];
    mark();
    const kl_status status = work(p, inputs[0], inputs[1], inputs[2], inputs[3], out, (uint32_t *)out);
    mark();
    require(status == KL_OK, race->label);
    printf("%s|%s\n", race->label, who);
}

static void run_peer(const race *race, const char *who, contender *work) {
    run(race, who, work, &full, theirs);
    float squares = 0;
    EACH(at, race->len) {
        const float bound = 1e-5f * (1 + fabsf(theirs[at]));
        if (race->comparison == CLOSE_VALUES) require(fabsf(ours[at] - theirs[at]) < bound, race->label);
        if (race->comparison == SAME_BITS) require(!memcmp(ours + at, theirs + at, 4), race->label);
        squares += ours[at] * ours[at] - theirs[at] * theirs[at];
    }
    if (race->comparison == NORMAL_VALUES) require(fabsf(squares) < 0.2f * race->len, race->label);
}

static void prepare(problem *p, kl_rng *rng) {
    EACH(k, p->edges) p->src[k] = below(rng, p->rows), p->dst[k] = below(rng, p->rows);
    EACH(k, p->edges) p->indptr[p->dst[k] + 1]++;
    EACH(r, p->rows) p->indptr[r + 1] += p->indptr[r], p->labels[r] = below(rng, p->width);
    require(!kl_graph_from_csr(&p->graph, p->rows, p->rows, p->edges, p->indptr, p->src, NULL, NULL, 0),
            "the graph");
}

int main(void) {
    kl_rng rng = {2026, 1};
    EACH(at, CAPACITY) {
        EACH(input, 4) inputs[input][at] = 2 * unit(&rng) - 1;
        before[at] = unit(&rng), samples[at] = (int16_t)next(&rng);
    }
    prepare(&full, &rng);
    prepare(&least, &rng);
    const size_t rows = ROWS, width = WIDTH, outputs = OUTPUTS, edges = EDGES, len = rows * width;
    race now;
    mark();
    mark();
#define CASE(name, label, comparison, ...)                                                         \
    now = (race){label, comparison};                                                               \
    run(&now, "least", our_##name, &least, ours);                                                  \
    run(&now, "kernlet", our_##name, &full, ours);                                                 \
    run_peer(&now, "plain C", plain_##name);
#ifdef WITH_CMSIS
#undef CMSIS
#define CMSIS(name, ...) run_peer(&now, "CMSIS-DSP", cmsis_##name);
#endif
#include "cases.h"
    return 0;
}
