#include "plain.h"

INLINE void run(const net_io *io) {
    const size_t n = io->num_nodes;
    const float *restrict x = io->x;
    float *restrict out = io->out;

    float v[34], h[32];
    EACH(c, 18) v[c] = io->own[c];
    EACH(c, 16) v[18 + c] = 0;
    EACH(i, n) {
        float p[16], q[16];
        dense(pw0, pb0, 6, 16, x + i * 6, p, 1);
        dense(pw1, pb1, 16, 16, p, q, 1);
        EACH(c, 16) v[18 + c] += q[c];
    }
    float r = 1.0f / n;
    EACH(c, 16) v[18 + c] *= r;
    dense(rw0, rb0, 34, 32, v, h, 1);
    EACH(o, 4) out[o] = tanhf(dot(rw1 + o * 32, h, 32, rb1[o]));
}
