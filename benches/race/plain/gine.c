#include "plain.h"

INLINE void run(const net_io *io) {
    const size_t n = io->num_nodes, m = io->num_edges;
    const uint32_t *src = io->src, *dst = io->dst;
    const float *restrict x = io->x;
    static float h[20][12], sums[20][12];
    EACH(i, n) {
        dense(iw, ib, 4, 12, x + i * 4, h[i], 1);
        EACH(c, 12) sums[i][c] = h[i][c];
    }
    EACH(e, m) {
        const uint32_t s = src[e], d = dst[e];
        EACH(c, 12) {
            const float v = dot(ew + c * 2, io->edge_attr + e * 2, 2, eb[c]) + h[s][c];
            if (v > 0) sums[d][c] += v;
        }
    }
    EACH(i, n) {
        float p[12];
        dense(mw0, mb0, 12, 12, sums[i], p, 1);
        dense(mw1, mb1, 12, 2, p, io->out + i * 2, 0);
    }
}
