/* What the hand-written steps of learning share. They check no input, and look for no NaN. */
#include <string.h>

#include "plain.h"

INLINE void run(const net_io *io) { (void)io; }

/* Turns the logits into their gradient. */
INLINE float cross_entropy(float *logits, size_t classes, int32_t label, float share) {
    float most = logits[0], own = logits[label], sum = 0;
    EACH(c, classes) most = logits[c] > most ? logits[c] : most;
    EACH(c, classes) sum += logits[c] = expf(logits[c] - most);
    float scale = share / sum;
    EACH(c, classes) logits[c] *= scale;
    logits[label] -= share;
    return logf(sum) + most - own;
}

INLINE float learn(const net_io *io, net_learned *restrict p, float rate);

kl_status net_reset(net_learned *learned) {
    memcpy(learned, compiled, sizeof *learned);
    return KL_OK;
}

kl_status net_learn(const net_io *io, float rate, float *loss, void *arena, size_t arena_bytes) {
    (void)arena, (void)arena_bytes;
    *loss = learn(io, io->learned, rate);
    io->learned->steps++;
    return KL_OK;
}
