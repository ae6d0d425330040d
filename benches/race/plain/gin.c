#include "plain.h"

INLINE void block(const net_io *io, size_t ins, const float *x, const float *w0, const float *b0,
                  const float *w1, const float *b1, float *y) {
    static float sums[28 * 32];
    EACH(at, io->num_nodes * ins) sums[at] = 1.1f * x[at];
    EACH(e, io->num_edges) {
        const size_t s = io->src[e] * ins, d = io->dst[e] * ins;
        EACH(c, ins) sums[d + c] += x[s + c];
    }
    EACH(i, io->num_nodes) {
        float h[32];
        dense(w0, b0, ins, 32, sums + i * ins, h, 1);
        dense(w1, b1, 32, 32, h, y + i * 32, 1);
    }
}

INLINE void run(const net_io *io) {
    static float h[28 * 32];
    float pooled[32] = {0};
    block(io, 7, io->x, aw0, ab0, aw1, ab1, h);
    block(io, 32, h, bw0, bb0, bw1, bb1, h);
    block(io, 32, h, cw0, cb0, cw1, cb1, h);
    EACH(i, io->num_nodes)
        EACH(c, 32) pooled[c] += h[i * 32 + c];
    dense(hw, hb, 32, 2, pooled, io->out, 0);
}
