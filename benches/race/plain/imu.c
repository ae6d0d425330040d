#include "plain.h"

INLINE float relu(float x) { return x < 0 ? 0 : x; }

/* Two neighbouring steps share each weight. */
INLINE void pooled(const float *w, const float *b, size_t I, size_t O, const float *x,
                   float *restrict y) {
    EACH(o, O) {
        float s = b[o], t = s;
        EACH(i, 5 * I) {
            float v = w[o * 5 * I + i];
            s += v * x[i];
            t += v * x[I + i];
        }
        y[o] = relu(s > t ? s : t);
    }
}

INLINE void run(const net_io *io) {
    const float *restrict x = io->x;
    float *restrict out = io->out;

    static float a[132 * 6], b[68 * 16];
    float h[32] = {0};
    EACH(t, 128)
        EACH(c, 6) a[(t + 2) * 6 + c] = x[c * 128 + t];
    EACH(t, 64) pooled(aw, ab, 6, 16, a + 2 * t * 6, b + (t + 2) * 16);
    EACH(t, 32) {
        float v[32], p[96], q[96];
        pooled(bw, bb, 16, 32, b + 2 * t * 16, v);
        dense(iw, ib, 32, 96, v, p, 0);
        dense(hw, hb, 32, 96, h, q, 0);
        EACH(c, 32) {
            float r = sigmoid(p[c] + q[c]), z = sigmoid(p[32 + c] + q[32 + c]),
                  n = tanhf(p[64 + c] + r * q[64 + c]);
            h[c] = n + z * (h[c] - n);
        }
    }
    dense(ow, ob, 32, 6, h, out, 0);
}
