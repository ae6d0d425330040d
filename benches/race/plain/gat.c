#include "plain.h"

static float h[30 * 16], y[30 * 16], from[60], to[60], top[60], sum[60];
INLINE float leaky(float x) { return x > 0 ? x : 0.2f * x; }
INLINE void attend(size_t n, size_t m, const uint32_t *src, const uint32_t *dst, size_t I, size_t H,
                   size_t C, const float *w, const float *as, const float *ad, const float *b,
                   const float *x, float *y, int elu) {
    EACH(i, n) {
        dense(w, 0, I, H * C, x + i * I, h + i * H * C, 0);
        EACH(k, H) {
            size_t p = i * H + k;
            from[p] = dot(as + k * C, h + p * C, C, 0);
            to[p] = dot(ad + k * C, h + p * C, C, 0);
            top[p] = leaky(from[p] + to[p]);
        }
    }
    EACH(e, m)
        EACH(k, H) {
            size_t s = src[e] * H + k, d = dst[e] * H + k;
            float v = leaky(from[s] + to[d]);
            if (v > top[d]) top[d] = v;
        }
    EACH(p, n * H) {
        float v = sum[p] = expf(leaky(from[p] + to[p]) - top[p]);
        EACH(c, C) y[p * C + c] = v * h[p * C + c];
    }
    EACH(e, m)
        if (src[e] != dst[e])
            EACH(k, H) {
                size_t s = src[e] * H + k, d = dst[e] * H + k;
                float v = expf(leaky(from[s] + to[d]) - top[d]);
                sum[d] += v;
                EACH(c, C) y[d * C + c] += v * h[s * C + c];
            }
    EACH(i, n)
        EACH(k, H) {
            size_t p = i * H + k;
            float r = 1 / sum[p];
            EACH(c, C) {
                float v = r * y[p * C + c] + b[k * C + c];
                y[p * C + c] = elu && v < 0 ? expf(v) - 1 : v;
            }
        }
}

INLINE void run(const net_io *io) {
    const size_t n = io->num_nodes;
    const size_t m = io->num_edges;
    const uint32_t *src = io->src;
    const uint32_t *dst = io->dst;
    const float *restrict x = io->x;
    float *restrict out = io->out;
    attend(n, m, src, dst, 6, 2, 8, w0, s0, d0, b0, x, y, 1);
    attend(n, m, src, dst, 16, 1, 4, w1, s1, d1, b1, y, out, 0);
}
