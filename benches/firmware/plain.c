#include "plain.h"

#include <math.h>

#define EACH(index, count) for (size_t index = 0; index < (count); index++)
#define EACH_EDGE(edge, graph, node)                                                               \
    for (uint32_t edge = (graph)->indptr[node]; edge < (graph)->indptr[(node) + 1]; edge++)

void plain_add(IN_ a, IN_ b, OUT_ out, size_t len) {
    EACH(at, len) out[at] = a[at] + b[at];
}

void plain_add_row(IN_ a, IN_ row, OUT_ out, size_t rows, size_t width) {
    EACH(r, rows) EACH(at, width) out[r * width + at] = a[r * width + at] + row[at];
}

void plain_relu(IN_ x, OUT_ out, size_t len) {
    EACH(at, len) out[at] = x[at] < 0 ? 0 : x[at];
}

void plain_sigmoid(IN_ x, OUT_ out, size_t len) {
    EACH(at, len) out[at] = 1 / (1 + expf(-x[at]));
}

void plain_tanh(IN_ x, OUT_ out, size_t len) {
    EACH(at, len) out[at] = tanhf(x[at]);
}

void plain_elu(IN_ x, OUT_ out, size_t len) {
    EACH(at, len) out[at] = x[at] < 0 ? expf(x[at]) - 1 : x[at];
}

void plain_softmax(IN_ x, OUT_ out, size_t rows, size_t width) {
    for (; rows--; x += width, out += width) {
        float max = x[0], sum = 0;
        EACH(at, width) max = x[at] > max ? x[at] : max;
        EACH(at, width) sum += out[at] = expf(x[at] - max);
        const float scale = 1 / sum;
        EACH(at, width) out[at] *= scale;
    }
}

void plain_sum_rows(IN_ x, OUT_ out, size_t rows, size_t width) {
    EACH(at, width) {
        float sum = 0;
        EACH(r, rows) sum += x[r * width + at];
        out[at] = sum;
    }
}

void plain_linear(IN_ x, IN_ weight, IN_ bias, OUT_ y, size_t rows, size_t inputs, size_t outputs) {
    EACH(r, rows) EACH(o, outputs) {
        float sum = bias ? bias[o] : 0;
        EACH(i, inputs) sum += x[r * inputs + i] * weight[o * inputs + i];
        y[r * outputs + o] = sum;
    }
}

void plain_matmul(IN_ a, IN_ b, OUT_ c, size_t rows, size_t depth, size_t columns) {
    EACH(r, rows) EACH(column, columns) {
        float sum = 0;
        EACH(k, depth) sum += a[r * depth + k] * b[k * columns + column];
        c[r * columns + column] = sum;
    }
}

void plain_copy_sum(const plain_graph *graph, IN_ x, OUT_ out, size_t width) {
    EACH(node, graph->nodes) {
        float *row = out + node * width;
        EACH(at, width) row[at] = 0;
        EACH_EDGE(edge, graph, node) EACH(at, width) row[at] += x[graph->src[edge] * width + at];
    }
}

void plain_weighted_sum(const plain_graph *graph, IN_ x, IN_ weights, OUT_ out, size_t width) {
    EACH(node, graph->nodes) {
        float *row = out + node * width;
        EACH(at, width) row[at] = 0;
        EACH_EDGE(edge, graph, node) {
            EACH(at, width) row[at] += weights[edge] * x[graph->src[edge] * width + at];
        }
    }
}

void plain_max(const plain_graph *graph, IN_ x, OUT_ out, size_t width) {
    EACH(node, graph->nodes) {
        float *row = out + node * width;
        const float start = graph->indptr[node] == graph->indptr[node + 1] ? 0 : -INFINITY;
        EACH(at, width) row[at] = start;
        EACH_EDGE(edge, graph, node) EACH(at, width) {
            const float value = x[graph->src[edge] * width + at];
            if (value > row[at]) row[at] = value;
        }
    }
}
