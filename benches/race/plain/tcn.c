#include "plain.h"

INLINE float relu(float x) { return x < 0 ? 0 : x; }

/* In place, from the last step to the first. */
INLINE void block(const float *w, const float *b, int d, float *h) {
    for (int t = 127; t >= 0; t--) {
        float y[16];
        EACH(o, 16) {
            float s = b[o];
            for (int k = 0; k < 3; k++)
                s = dot(w + o * 48 + k * 16, h + (t - (2 - k) * d) * 16, 16, s);
            y[o] = relu(s);
        }
        EACH(c, 16) h[t * 16 + c] += y[c];
    }
}

INLINE void run(const net_io *io) {
    const float *restrict x = io->x;
    float *restrict out = io->out;

    static float padded[160 * 16];
    float *h = padded + 32 * 16, last[12] = {0};
    EACH(t, 128) {
        EACH(c, 8) last[c] = last[c + 4];
        EACH(c, 4) last[8 + c] = x[c * 128 + t];
        dense(sw, sb, 12, 16, last, h + t * 16, 1);
    }
    block(aw, ab, 2, h);
    block(bw, bb, 4, h);
    EACH(t, 128) {
        float u[16], y[16];
        EACH(c, 16) {
            float s = db[c];
            EACH(k, 5) s += dw[c * 5 + k] * padded[(t + 8 * k) * 16 + c];
            u[c] = relu(s);
        }
        dense(pw, pb, 16, 16, u, y, 1);
        EACH(c, 16) y[c] += h[t * 16 + c];
        EACH(o, 2) out[o * 128 + t] = dot(ow + o * 16, y, 16, ob[o]);
    }
}
