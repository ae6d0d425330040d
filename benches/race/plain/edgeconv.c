#include "plain.h"

INLINE void run(const net_io *io) {
    const size_t n = io->num_nodes;
    const float *restrict x = io->x;
    float *restrict out = io->out;

    float top[16] = {0};
    EACH(i, n) {
        float far[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
        size_t near[4];
        EACH(j, n)
            if (j != i) {
                float d = 0;
                EACH(c, 3) {
                    float t = x[j * 3 + c] - x[i * 3 + c];
                    d += t * t;
                }
                if (d < far[3]) {
                    int k = 3;
                    for (; k && d < far[k - 1]; k--) {
                        far[k] = far[k - 1];
                        near[k] = near[k - 1];
                    }
                    far[k] = d;
                    near[k] = j;
                }
            }
        EACH(k, n > 4 ? 4 : n - 1) {
            float v[6], p[16];
            EACH(c, 3) {
                v[c] = x[i * 3 + c];
                v[3 + c] = x[near[k] * 3 + c] - v[c];
            }
            dense(ew0, eb0, 6, 16, v, p, 1);
            EACH(o, 16) {
                float s = dot(ew1 + o * 16, p, 16, eb1[o]);
                if (s > top[o]) top[o] = s;
            }
        }
    }
    dense(hw, hb, 16, 4, top, out, 0);
}
