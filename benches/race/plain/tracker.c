#include "plain.h"

INLINE void run(const net_io *io) {
    const size_t n = io->num_nodes;
    const size_t m = io->num_edges;
    const uint32_t *src = io->src;
    const uint32_t *dst = io->dst;
    const float *restrict x = io->x;
    float *restrict out = io->out;

    static float effect[60][4], sum[30][4], y[30][3];
    const float *attr = io->edge_attr;
    EACH(i, n)
        EACH(c, 4) sum[i][c] = 0;
    EACH(e, m) {
        float v[10], p[8], q[8];
        uint32_t s = src[e], d = dst[e];
        EACH(c, 3) {
            v[c] = x[d * 3 + c];
            v[3 + c] = x[s * 3 + c];
        }
        EACH(c, 4) v[6 + c] = attr[e * 4 + c];
        dense(ew0, eb0, 10, 8, v, p, 1);
        dense(ew1, eb1, 8, 8, p, q, 1);
        dense(ew2, eb2, 8, 4, q, effect[e], 0);
        EACH(c, 4) sum[d][c] += effect[e][c];
    }
    EACH(i, n) {
        float v[7], p[8], q[8];
        EACH(c, 3) v[c] = x[i * 3 + c];
        EACH(c, 4) v[3 + c] = sum[i][c];
        dense(nw0, nb0, 7, 8, v, p, 1);
        dense(nw1, nb1, 8, 8, p, q, 1);
        dense(nw2, nb2, 8, 3, q, y[i], 0);
    }
    EACH(e, m) {
        float v[10], p[8], q[8];
        EACH(c, 3) {
            v[c] = y[dst[e]][c];
            v[3 + c] = y[src[e]][c];
        }
        EACH(c, 4) v[6 + c] = effect[e][c];
        dense(sw0, sb0, 10, 8, v, p, 1);
        dense(sw1, sb1, 8, 8, p, q, 1);
        out[e] = sigmoid(dot(sw2, q, 8, sb2[0]));
    }
}
