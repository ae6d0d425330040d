/* The docs' call of a compiled model, on the files that compile.py wrote with this release. */
#include <stdio.h>

#include "gin.h"
#include "gin_i8.h"

int main(void) {
    static const uint32_t src[] = {0, 1, 2, 3, 3}, dst[] = {1, 2, 3, 0, 1};
    static uint64_t arena[GIN_ARENA_BYTES / 8], narrow_arena[GIN_I8_ARENA_BYTES / 8];
    float atoms[12], logits[GIN_OUT_MAX_LEN], narrow[GIN_I8_OUT_MAX_LEN];
    const size_t n = 4, m = 5;
    for (int at = 0; at < 12; at++) atoms[at] = (float)at / 8;

    gin_io io = {.num_nodes = n, .num_edges = m, .src = src, .dst = dst, .x = atoms, .out = logits};
    kl_status status = gin_run(&io, arena, sizeof arena);
    gin_i8_io bytes = {.num_nodes = n, .num_edges = m, .src = src, .dst = dst, .x = atoms, .out = narrow};
    if (status == KL_OK) status = gin_i8_run(&bytes, narrow_arena, sizeof narrow_arena);
    for (int at = 0; at < 8 && status == KL_OK; at++) printf("%.5f %.5f\n", logits[at], narrow[at]);
    return status;
}
