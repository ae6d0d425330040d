/* What the hand-written rivals share. Each has the compiled model's interface, checks no input, and
 * knows its widths. The race writes net.h, and constants.h with the weights. */
#include <math.h>

#include "constants.h"
#include "net.h"

#define EACH(i, count) for (size_t i = 0; i < (count); i++)
#define INLINE static inline __attribute__((always_inline))

INLINE float dot(const float *w, const float *x, size_t n, float s) {
    EACH(i, n) s += w[i] * x[i];
    return s;
}

INLINE void dense(const float *w, const float *b, size_t ins, size_t outs, const float *x,
                  float *restrict y, int relu) {
    EACH(o, outs) {
        float s = dot(w + o * ins, x, ins, b ? b[o] : 0);
        y[o] = relu && s < 0 ? 0 : s;
    }
}

INLINE float sigmoid(float x) { return 1 / (1 + expf(-x)); }

INLINE void run(const net_io *io);

kl_status net_run(const net_io *io, void *arena, size_t arena_bytes) {
    (void)arena, (void)arena_bytes;
    run(io);
    return KL_OK;
}
