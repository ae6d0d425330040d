/* The model gin_i8, written by kernlet.compile. */
#ifndef GIN_I8_MODEL_H
#define GIN_I8_MODEL_H

#include "kernlet.h"

#define GIN_I8_MAX_NODES 28
#define GIN_I8_MAX_EDGES 72
#define GIN_I8_ARENA_BYTES 752
#define GIN_I8_X_WIDTH 3
#define GIN_I8_OUT_WIDTH 2
#define GIN_I8_OUT_MAX_LEN 56

/* Arrays are row-major. An output may be exactly an input of its shape. */
typedef struct gin_i8_io {
    size_t num_nodes;
    size_t num_edges;
    const uint32_t *src; /* (edges) */
    const uint32_t *dst; /* (edges) */
    const float *x; /* (nodes, 3) */
    float *out; /* (nodes, 2) */
} gin_i8_io;

#ifdef __cplusplus
extern "C" {
#endif

/* The arena has at least GIN_I8_ARENA_BYTES, is aligned as for uint64_t, and may
 * hold anything. A call that is refused leaves the outputs untouched. */
kl_status gin_i8_run(const gin_i8_io *io, void *arena, size_t arena_bytes);

#ifdef __cplusplus
}
#endif

#endif
