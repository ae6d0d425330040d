/* The network of examples/c/gin.c, as an engineer would write it without kernlet. */
#define gin unused_gin
#define main unused_main
#include "../../examples/c/gin.c"

static void linear(const float *restrict x, const float *restrict w, const float *restrict bias,
                   float *restrict y, size_t rows, size_t inputs, size_t outputs, int relu) {
    for (size_t r = 0; r < rows; r++) {
        for (size_t o = 0; o < outputs; o++) {
            float sum = bias[o];
            for (size_t i = 0; i < inputs; i++) sum += x[r * inputs + i] * w[o * inputs + i];
            y[r * outputs + o] = relu && sum < 0 ? 0 : sum;
        }
    }
}

/* Its matrices are (outputs, inputs), which suits these loops. */
void plain_gin(const gin_weights *w, const molecule *m, float logits[CLASSES]) {
    static float h[MAX_NODES * HIDDEN], sums[MAX_NODES * HIDDEN], t[MAX_NODES * HIDDEN];
    const float *x = m->atoms;
    for (size_t k = 0, width = INPUTS; k < BLOCKS; k++, width = HIDDEN, x = h) {
        for (size_t i = 0; i < m->nodes * width; i++) sums[i] = (1 + w->blocks[k].epsilon) * x[i];
        for (size_t e = 0; e < m->edges; e++)
            for (size_t i = 0; i < width; i++) sums[m->dst[e] * width + i] += x[m->src[e] * width + i];
        linear(sums, w->blocks[k].inner, w->blocks[k].inner_bias, t, m->nodes, width, HIDDEN, 1);
        linear(t, w->blocks[k].outer, w->blocks[k].outer_bias, h, m->nodes, HIDDEN, HIDDEN, 1);
    }
    for (size_t i = 0; i < HIDDEN; i++) {
        float sum = 0;
        for (size_t r = 0; r < m->nodes; r++) sum += h[r * HIDDEN + i];
        t[i] = sum;
    }
    linear(t, w->head, w->head_bias, logits, 1, HIDDEN, CLASSES, 0);
}
