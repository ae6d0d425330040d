#include "plain.h"

INLINE void run(const net_io *io) {
    const size_t n = io->num_nodes, m = io->num_edges;
    const uint32_t *src = io->src, *dst = io->dst;
    const float *restrict x = io->x;
    static float top[24][5];
    static uint8_t seen[24];
    float pooled[20] = {0};
    EACH(i, n) {
        seen[i] = 0;
        EACH(c, 5) top[i][c] = 0;
    }
    EACH(e, m) {
        const uint32_t s = src[e], d = dst[e];
        EACH(c, 5)
            if (!seen[d] || x[s * 5 + c] > top[d][c]) top[d][c] = x[s * 5 + c];
        seen[d] = 1;
    }
    EACH(i, n)
        EACH(o, 20) {
            const float s = dot(root + o * 5, x + i * 5, 5, dot(rel + o * 5, top[i], 5, bias[o]));
            pooled[o] += s < 0 ? 0 : s;
        }
    EACH(o, 20) pooled[o] /= (float)n;
    dense(hw, hb, 20, 3, pooled, io->out, 0);
}
