#include "plain.h"

INLINE void run(const net_io *io) {
    const size_t n = io->num_nodes;
    const size_t m = io->num_edges;
    const uint32_t *src = io->src;
    const uint32_t *dst = io->dst;
    const float *restrict x = io->x;
    float *restrict out = io->out;

    static float share[30], a[30][6], z[30][4];
    EACH(i, n) {
        share[i] = 0;
        EACH(c, 6) a[i][c] = 0;
    }
    EACH(e, m) {
        uint32_t s = src[e], d = dst[e];
        share[d] += 1;
        EACH(c, 6) a[d][c] += x[s * 6 + c];
    }
    EACH(i, n) {
        float mean[6], h[16], r = share[i] = share[i] ? 1 / share[i] : 0;
        EACH(c, 6) mean[c] = r * a[i][c];
        EACH(o, 16) {
            float s = dot(r0 + o * 6, x + i * 6, 6, dot(l0 + o * 6, mean, 6, b0[o]));
            h[o] = s < 0 ? 0 : s;
        }
        dense(l1, 0, 16, 4, h, z[i], 0);
        dense(r1, b1, 16, 4, h, out + i * 4, 0);
    }
    EACH(e, m) {
        uint32_t s = src[e], d = dst[e];
        EACH(c, 4) out[d * 4 + c] += share[d] * z[s][c];
    }
}
