#include "plain.h"

INLINE void run(const net_io *io) {
    static float padded[18 * 14 * 3], b[10 * 8 * 16];
    float flat[4 * 3 * 24];
    EACH(c, 3)
        EACH(h, 16)
            EACH(w, 12) padded[((h + 1) * 14 + w + 1) * 3 + c] = io->x[(c * 16 + h) * 12 + w];
    EACH(h, 8)
        EACH(w, 6)
            EACH(o, 16) {
                float s = ab[o];
                EACH(k, 3)
                    s = dot(aw + (o * 3 + k) * 9, padded + ((2 * h + k) * 14 + 2 * w) * 3, 9, s);
                b[((h + 1) * 8 + w + 1) * 16 + o] = s < 0 ? 0 : s;
            }
    EACH(at, 4 * 3 * 24) flat[at] = 0;
    EACH(h, 8)
        EACH(w, 6)
            EACH(o, 24) {
                float s = bb[o];
                EACH(k, 3) s = dot(bw + (o * 3 + k) * 48, b + ((h + k) * 8 + w) * 16, 48, s);
                float *top = flat + o * 12 + h / 2 * 3 + w / 2;
                if (s > *top) *top = s;
            }
    dense(ow, ob, 288, 5, flat, io->out, 0);
}
