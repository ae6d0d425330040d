#include "plain.h"

INLINE void run(const net_io *io) {
    const float *restrict x = io->x;
    float *restrict out = io->out0;

    EACH(i, 20) {
        float a[4] = {0}, h[16], p[48], q[48], *next = io->out1 + i * 16;
        const float *old = io->state + i * 16;
        for (size_t e = first[i]; e < first[i + 1]; e++)
            EACH(c, 4) a[c] += weight[e] * x[from_[e] * 4 + c];
        dense(w, b, 4, 16, a, h, 1);
        dense(wi, bi, 16, 48, h, p, 0);
        dense(wh, bh, 16, 48, old, q, 0);
        EACH(c, 16) {
            float r = sigmoid(p[c] + q[c]), z = sigmoid(p[16 + c] + q[16 + c]),
                  t = tanhf(p[32 + c] + r * q[32 + c]);
            next[c] = t + z * (old[c] - t);
        }
        out[i] = dot(hw, next, 16, hb[0]);
    }
}
