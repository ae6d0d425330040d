#include "plain.h"

INLINE void run(const net_io *io) {
    float p[96], q[96], h[24], mean = 0, variance = 0;
    dense(wi, bi, 9, 96, io->x, p, 0);
    dense(wh, bh, 24, 96, io->h, q, 0);
    EACH(k, 96) p[k] += q[k];
    EACH(k, 24) {
        const float c = io->out2[k] =
            sigmoid(p[24 + k]) * io->c[k] + sigmoid(p[k]) * tanhf(p[48 + k]);
        mean += io->out1[k] = h[k] = sigmoid(p[72 + k]) * tanhf(c);
    }
    EACH(k, 24) {
        h[k] -= mean * (1.0f / 24);
        variance += h[k] * h[k];
    }
    const float scale = 1 / sqrtf(variance * (1.0f / 24) + 1e-5f);
    EACH(k, 24) h[k] = h[k] * scale * gain[k] + shift[k];
    dense(hw, hb, 24, 5, h, io->out0, 0);
}
