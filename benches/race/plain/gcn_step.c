#include "step.h"

/* out[d] = bias + the sum of norm[s] * norm[d] * in[s], over d itself and the edges into it. */
INLINE void spread(const net_io *io, const uint32_t *from, const uint32_t *to, const float *norm,
                   size_t width, const float *restrict in, const float *bias, float *restrict out) {
    EACH(i, io->num_nodes)
        EACH(c, width) out[i * width + c] = (bias ? bias[c] : 0) + norm[i] * norm[i] * in[i * width + c];
    EACH(e, io->num_edges) {
        uint32_t s = from[e], d = to[e];
        float w = norm[s] * norm[d];
        if (s != d)
            EACH(c, width) out[d * width + c] += w * in[s * width + c];
    }
}

INLINE float learn(const net_io *io, net_learned *restrict p, float rate) {
    const size_t n = io->num_nodes;
    static float norm[30], a[30][6], h[30][16], z[30][4], out[30][4];
    EACH(i, n) norm[i] = 1;
    EACH(e, io->num_edges)
        if (io->src[e] != io->dst[e]) norm[io->dst[e]] += 1;
    EACH(i, n) norm[i] = 1 / sqrtf(norm[i]);
    spread(io, io->src, io->dst, norm, 6, io->x, 0, a[0]);
    EACH(i, n) {
        dense(p->a_lin_weight, p->a_bias, 6, 16, a[i], h[i], 1);
        dense(p->b_lin_weight, 0, 16, 4, h[i], z[i], 0);
    }
    spread(io, io->src, io->dst, norm, 4, z[0], p->b_bias, out[0]);

    float loss = 0, share = 1 / (float)n, b0[16] = {0}, w0[16][6] = {{0}}, b1[4] = {0}, w1[4][16] = {{0}};
    EACH(i, n) {
        loss += cross_entropy(out[i], 4, io->target[i], share);
        EACH(c, 4) b1[c] += out[i][c];
    }
    spread(io, io->dst, io->src, norm, 4, out[0], 0, z[0]);
    EACH(i, n)
        EACH(j, 16)
            if (h[i][j] > 0) {
                float delta = 0;
                EACH(c, 4) delta += z[i][c] * p->b_lin_weight[c * 16 + j];
                EACH(c, 4) w1[c][j] += z[i][c] * h[i][j];
                EACH(c, 6) w0[j][c] += delta * a[i][c];
                b0[j] += delta;
            }
    EACH(k, 16) p->a_bias[k] -= rate * b0[k];
    EACH(k, 96) p->a_lin_weight[k] -= rate * w0[k / 6][k % 6];
    EACH(k, 4) p->b_bias[k] -= rate * b1[k];
    EACH(k, 64) p->b_lin_weight[k] -= rate * w1[k / 16][k % 16];
    return loss * share;
}
