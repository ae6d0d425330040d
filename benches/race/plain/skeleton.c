#include "plain.h"

INLINE float relu(float x) { return x < 0 ? 0 : x; }

/* One frame's joints, into rows that are (joint, padded time, channel). */
INLINE void mix(const float *z, const float *shift, size_t C, float *restrict y) {
    EACH(v, 18) {
        float s[16];
        EACH(c, C) s[c] = shift[c];
        for (size_t e = first[v]; e < first[v + 1]; e++)
            EACH(c, C) s[c] += weight[e] * z[from_[e] * C + c];
        EACH(c, C) y[v * 20 * C + c] = relu(s[c]);
    }
}

INLINE void run(const net_io *io) {
    const float *restrict x = io->x;
    float *restrict out = io->out;

    static float a[18 * 20 * 8], b[18 * 20 * 16], even[18 * 8 * 8], z[18 * 48];
    float sum[16] = {0};
    EACH(t, 16) {
        EACH(v, 18) {
            float p[3];
            EACH(c, 3) p[c] = x[c * 288 + t * 18 + v];
            dense(aw, ab, 3, 24, p, z + v * 24, 0);
        }
        mix(z, at, 8, a + (t + 2) * 8);
    }
    EACH(t, 16) {
        EACH(v, 18) {
            float p[8];
            dense(s1w, s1b, 40, 8, a + (v * 20 + t) * 8, p, 1);
            dense(bw, bb, 8, 48, p, z + v * 48, 0);
            if (t % 2 == 0)
                EACH(c, 8) even[(v * 8 + t / 2) * 8 + c] = p[c];
        }
        mix(z, bt, 16, b + (t + 2) * 16);
    }
    EACH(v, 18)
        EACH(t, 8)
            EACH(o, 16)
                sum[o] += relu(dot(sw + o * 8, even + (v * 8 + t) * 8, 8,
                                   dot(s2w + o * 80, b + (v * 20 + 2 * t) * 16, 80, s2b[o])));
    dense(ow, ob, 16, 10, sum, out, 0);
}
