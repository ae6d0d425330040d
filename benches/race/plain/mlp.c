#include "plain.h"

INLINE void run(const net_io *io) {
    const float *restrict x = io->x;
    float *restrict out = io->out;
    float p[64], q[32];
    dense(mw0, mb0, 32, 64, x, p, 1);
    dense(mw1, mb1, 64, 32, p, q, 1);
    dense(mw2, mb2, 32, 4, q, out, 0);
}
