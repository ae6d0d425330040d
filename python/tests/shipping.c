/* The details of refusals, the hook, and blobs of any content, on a model of x and edges. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : (printf("%d: %s\n", __LINE__, #condition), exit(1)))
static int steps;
#include "model.h"

static kl_detail why;

static kl_status tried(const OWN(io) *io, size_t bytes) {
    void *arena = malloc(bytes);
    steps = 0;
    const kl_status status = OWN(run_detailed)(io, arena, bytes, &why);
    free(arena);
    return status;
}

static int names(kl_status status, const char *argument, size_t at, size_t expected, size_t actual) {
    return why.status == status && !strcmp(why.argument, argument) && why.axis == at &&
           why.expected == expected && why.actual == actual;
}

int main(void) {
    static const uint32_t src[] = {0, 1, 2}, dst[] = {1, 2, 0}, past[] = {1, 2, 7};
    static float x[18] = {1, -1, 0.5f}, out[MACRO(OUT_MAX_LEN)];
    const size_t bytes = MACRO(ARENA_BYTES);
    const OWN(io) usual = {3, 3, src, dst, x, out, NULL};
    OWN(io) io = usual;
    CHECK(tried(&io, bytes) == KL_OK && steps == MACRO(STEPS));
    CHECK(tried(&io, bytes - 1) && names(KL_ERR_TOO_SHORT, "arena", 0, bytes, bytes - 1));
    io.dst = past;
    CHECK(tried(&io, bytes) && names(KL_ERR_INDEX_OUT_OF_RANGE, "dst", 2, 3, 7));
    io = usual, io.num_nodes = 99;
    CHECK(tried(&io, bytes) && names(KL_ERR_TOO_LARGE, "num_nodes", 0, MACRO(MAX_NODES), 99));
    io = usual, io.x = NULL;
    CHECK(tried(&io, bytes) && names(KL_ERR_NULL, "x", 0, 0, 0));
    io = usual, io.out = x + 1;
    CHECK(tried(&io, bytes) && names(KL_ERR_OVERLAP, "out", 0, 0, 0));
    io = usual, x[7] = NAN;
    CHECK(tried(&io, bytes) == KL_OK || names(KL_ERR_RANGE, "x", 7, 0, 0));
    x[7] = 0;

    uint32_t *blob = malloc(sizeof good);
    CHECK(OWN(check_weights)(good, sizeof good) == KL_OK && sizeof good == MACRO(WEIGHTS_BYTES));
    CHECK(OWN(check_weights)(good, sizeof good - 4) == KL_ERR_BAD_WEIGHTS);
    CHECK(OWN(check_weights)(foreign, sizeof foreign) == KL_ERR_BAD_WEIGHTS);
    for (size_t bit = 0; bit < 8 * sizeof good; bit += bit < 96 ? 1 : 13) {
        memcpy(blob, good, sizeof good);
        blob[bit / 32] ^= 1u << bit % 32;
        CHECK(OWN(check_weights)(blob, sizeof good) == KL_ERR_BAD_WEIGHTS);
    }
    io.weights = blob;
    for (int round = 0; round < 5000; round++) {
        static const uint32_t extremes[] = {0, 0x7fffffff, 0x80000000, 0xffffffff, 0x7f800000};
        memcpy(blob, good, sizeof good);
        for (size_t at = 1; at < sizeof good / 4; at++)
            if (rand() % (1 + round % 20) == 0)
                blob[at] = rand() % 2 ? extremes[rand() % 5] : (uint32_t)rand() * 2654435761u;
        const kl_status status = tried(&io, bytes);
        CHECK(status == KL_OK || status == KL_ERR_RANGE);
    }
    blob[0]++;
    CHECK(tried(&io, bytes) && names(KL_ERR_BAD_WEIGHTS, "weights", 0, 0, 0));
    free(blob);
    puts("shipped");
    return 0;
}
