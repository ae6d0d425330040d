/* The model gin, written by kernlet.compile. */
#ifndef GIN_MODEL_H
#define GIN_MODEL_H

#include "kernlet.h"

#define GIN_MAX_NODES 28
#define GIN_MAX_EDGES 72
#define GIN_ARENA_BYTES 448
#define GIN_X_WIDTH 3
#define GIN_OUT_WIDTH 2
#define GIN_OUT_MAX_LEN 56

/* Arrays are row-major. An output may be exactly an input of its shape. */
typedef struct gin_io {
    size_t num_nodes;
    size_t num_edges;
    const uint32_t *src; /* (edges) */
    const uint32_t *dst; /* (edges) */
    const float *x; /* (nodes, 3) */
    float *out; /* (nodes, 2) */
} gin_io;

#ifdef __cplusplus
extern "C" {
#endif

/* The arena has at least GIN_ARENA_BYTES, is aligned as for uint64_t, and may
 * hold anything. A call that is refused leaves the outputs untouched. */
kl_status gin_run(const gin_io *io, void *arena, size_t arena_bytes);

#ifdef __cplusplus
}
#endif

#endif
