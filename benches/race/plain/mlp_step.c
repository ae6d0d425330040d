#include "step.h"

#ifdef ADAM
#define STATE(name) p->name, p->name##_exp_avg, p->name##_exp_avg_sq
#else
#define STATE(name) p->name, 0, 0
#endif

/* values[o][i] follows the gradient delta[o] * x[i]. */
INLINE void update(float *restrict values, float *restrict mean, float *restrict square, size_t inputs,
                   size_t outputs, const float *x, const float *delta, float rate, float eps) {
    EACH(o, outputs) {
        if (mean) {
            EACH(i, inputs) {
                size_t k = o * inputs + i;
                float g = delta[o] * x[i];
                mean[k] = 0.9f * mean[k] + 0.1f * g;
                square[k] = 0.999f * square[k] + 0.001f * g * g;
                values[k] -= rate * mean[k] / (sqrtf(square[k]) + eps);
            }
        } else if (delta[o] != 0) {
            float step = rate * delta[o];
            EACH(i, inputs) values[o * inputs + i] -= step * x[i];
        }
    }
}

/* Through a layer, and the ReLU that made its input. */
INLINE void back(const float *w, size_t inputs, size_t outputs, const float *x, const float *delta,
                 float *restrict before) {
    EACH(i, inputs) {
        float sum = 0;
        if (x[i] > 0)
            EACH(o, outputs) sum += delta[o] * w[o * inputs + i];
        before[i] = sum;
    }
}

INLINE float learn(const net_io *io, net_learned *restrict p, float rate) {
    const float one = 1;
    float a[64], b[32], out[4], da[64], db[32], eps = 0;
    dense(p->net_0_weight, p->net_0_bias, 32, 64, io->x, a, 1);
    dense(p->net_2_weight, p->net_2_bias, 64, 32, a, b, 1);
    dense(p->net_4_weight, p->net_4_bias, 32, 4, b, out, 0);
    float loss = cross_entropy(out, 4, io->target[0], 1);
    back(p->net_4_weight, 32, 4, b, out, db);
    back(p->net_2_weight, 64, 32, a, db, da);
#ifdef ADAM
    float count = (float)p->steps + 1, root = sqrtf(1 - expf(count * logf(0.999f)));
    rate *= root / (1 - expf(count * logf(0.9f))), eps = 1e-8f * root;
#endif
    update(STATE(net_0_weight), 32, 64, io->x, da, rate, eps);
    update(STATE(net_0_bias), 1, 64, &one, da, rate, eps);
    update(STATE(net_2_weight), 64, 32, a, db, rate, eps);
    update(STATE(net_2_bias), 1, 32, &one, db, rate, eps);
    update(STATE(net_4_weight), 32, 4, b, out, rate, eps);
    update(STATE(net_4_bias), 1, 4, &one, out, rate, eps);
    return loss;
}
