/* Two threads share a random fill, a gspmm and a matrix product by rows, and get the bits of one.
 * Any threads will do, such as an RTOS's tasks. These are POSIX's. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "kernlet.h"

enum { NODES = 1000, EDGES = 5000, WIDTH = 16 };

typedef struct {
    float noise[NODES][WIDTH], sums[NODES][WIDTH], products[NODES][WIDTH];
} results;

typedef struct {
    size_t begin, end;
    results *out;
    kl_status status;
} job;

static kl_graph graph;
static kl_rng stream;
static float x[NODES][WIDTH];

#define TRY(call)                                                                                  \
    do {                                                                                           \
        kl_status failure = (call);                                                                \
        if (failure != KL_OK) return failure;                                                      \
    } while (0)

/* Reads what the threads share, and writes only its own rows. */
static kl_status compute(size_t begin, size_t end, results *out) {
    const size_t rows = end - begin, len = rows * WIDTH;
    kl_rng rng = stream;
    TRY(kl_rng_advance(&rng, begin * WIDTH)); /* a float takes one word */
    TRY(kl_normal_f32(&rng, 0, 1, KL_VIEW_MUT_AT(f32, out->noise[begin], len, rows, WIDTH)));

    kl_graph part;
    TRY(kl_graph_rows(&part, &graph, begin, end));
    TRY(kl_gspmm_f32(&part, KL_OP_COPY_LHS, KL_REDUCE_SUM, KL_MATRIX(f32, x), NULL,
                     KL_VIEW_MUT_AT(f32, out->sums[begin], len, rows, WIDTH), NULL));

    return kl_matmul_f32(1, KL_VIEW_AT(f32, x[begin], len, rows, WIDTH),
                         KL_VIEW_AT(f32, x[0], WIDTH * WIDTH, WIDTH, WIDTH), 0,
                         KL_VIEW_MUT_AT(f32, out->products[begin], len, rows, WIDTH));
}

static void *run(void *argument) {
    job *own = argument;
    own->status = compute(own->begin, own->end, own->out);
    return NULL;
}

static kl_status make_inputs(void) {
    static uint32_t ends[2][EDGES], storage[KL_GRAPH_STORAGE_LEN(NODES, EDGES)];
    TRY(kl_rng_seed(&stream, 1, 0));
    TRY(kl_integers_u32(&stream, 0, NODES, KL_MATRIX_MUT(u32, ends)));
    TRY(kl_uniform_f32(&stream, -1, 1, KL_MATRIX_MUT(f32, x)));
    return kl_graph_from_coo(&graph, NODES, NODES, EDGES, ends[0], ends[1], storage,
                             KL_LEN(storage));
}

int main(void) {
    static results alone, shared;
    job top = {0, NODES / 2, &shared, KL_OK}, bottom = {NODES / 2, NODES, &shared, KL_OK};
    pthread_t helper;
    if (make_inputs() != KL_OK || compute(0, NODES, &alone) != KL_OK) return 1;
    if (pthread_create(&helper, NULL, run, &top) != 0) return 1;
    run(&bottom);
    if (pthread_join(helper, NULL) != 0 || top.status != KL_OK || bottom.status != KL_OK) return 1;

    const int differ = memcmp(&alone, &shared, sizeof alone) != 0;
    puts(differ ? "two threads differ from one" : "two threads give the bits of one");
    return differ;
}
