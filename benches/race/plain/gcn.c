#include "plain.h"

INLINE void run(const net_io *io) {
    const size_t n = io->num_nodes;
    const size_t m = io->num_edges;
    const uint32_t *src = io->src;
    const uint32_t *dst = io->dst;
    const float *restrict x = io->x;
    float *restrict out = io->out;

    static float norm[30], a[30][6], z[30][4];
    EACH(i, n) norm[i] = 1;
    EACH(e, m)
        if (src[e] != dst[e]) norm[dst[e]] += 1;
    EACH(i, n) {
        float r = norm[i] = 1 / sqrtf(norm[i]);
        EACH(c, 6) a[i][c] = r * r * x[i * 6 + c];
    }
    EACH(e, m) {
        uint32_t s = src[e], d = dst[e];
        float w = norm[s] * norm[d];
        if (s != d)
            EACH(c, 6) a[d][c] += w * x[s * 6 + c];
    }
    EACH(i, n) {
        float h[16];
        dense(w0, b0, 6, 16, a[i], h, 1);
        dense(w1, 0, 16, 4, h, z[i], 0);
        EACH(c, 4) out[i * 4 + c] = b1[c] + norm[i] * norm[i] * z[i][c];
    }
    EACH(e, m) {
        uint32_t s = src[e], d = dst[e];
        float w = norm[s] * norm[d];
        if (s != d)
            EACH(c, 4) out[d * 4 + c] += w * z[s][c];
    }
}
