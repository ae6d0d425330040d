#include "plain.h"

INLINE void add_norm(const float *w, const float *b, const float *x, float *restrict y) {
    float mean = 0, spread = 0;
    EACH(c, 32) mean += y[c] += x[c];
    mean /= 32;
    EACH(c, 32) {
        y[c] -= mean;
        spread += y[c] * y[c];
    }
    float r = 1 / sqrtf(spread / 32 + 1e-5f);
    EACH(c, 32) y[c] = y[c] * r * w[c] + b[c];
}

INLINE void run(const net_io *io) {
    const float *restrict x = io->x;
    float *restrict out = io->out;

    static float h[32][32], kv[32][64];
    float sum[32] = {0};
    EACH(t, 32) {
        dense(ew, eb, 6, 32, x + t * 6, h[t], 0);
        dense(kvw, kvb, 32, 64, h[t], kv[t], 0);
    }
    EACH(t, 32) {
        float q[32], a[32], y[32], f[64];
        dense(qw, qb, 32, 32, h[t], q, 0);
        EACH(k, 4) {
            float s[32], v[8] = {0}, top = -INFINITY, total = 0;
            EACH(j, 32) {
                s[j] = dot(q + k * 8, kv[j] + k * 8, 8, 0);
                if (s[j] > top) top = s[j];
            }
            EACH(j, 32) total += s[j] = expf(s[j] - top);
            EACH(j, 32)
                EACH(c, 8) v[c] += s[j] * kv[j][32 + k * 8 + c];
            float r = 1 / total;
            EACH(c, 8) a[k * 8 + c] = r * v[c];
        }
        dense(pw, pb, 32, 32, a, y, 0);
        add_norm(n1w, n1b, h[t], y);
        dense(fw, fb, 32, 64, y, f, 1);
        dense(gw, gb, 64, 32, f, a, 0);
        add_norm(n2w, n2b, y, a);
        EACH(c, 32) sum[c] += a[c];
    }
    dense(ow, ob, 32, 6, sum, out, 0);
}
