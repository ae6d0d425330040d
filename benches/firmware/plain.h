/* The loops that an engineer would write in kernlet's place, over row-major matrices. */
#ifndef PLAIN_H
#define PLAIN_H

#include <stddef.h>
#include <stdint.h>

#define IN_ const float *restrict
#define OUT_ float *restrict

void plain_add(IN_ a, IN_ b, OUT_ out, size_t len);
void plain_add_row(IN_ a, IN_ row, OUT_ out, size_t rows, size_t width);
void plain_relu(IN_ x, OUT_ out, size_t len);
void plain_sigmoid(IN_ x, OUT_ out, size_t len);
void plain_tanh(IN_ x, OUT_ out, size_t len);
void plain_elu(IN_ x, OUT_ out, size_t len);
void plain_softmax(IN_ x, OUT_ out, size_t rows, size_t width);
void plain_sum_rows(IN_ x, OUT_ out, size_t rows, size_t width);
/* bias may be NULL. */
void plain_linear(IN_ x, IN_ weight, IN_ bias, OUT_ y, size_t rows, size_t inputs, size_t outputs);
void plain_matmul(IN_ a, IN_ b, OUT_ c, size_t rows, size_t depth, size_t columns);

typedef struct {
    size_t nodes;
    const uint32_t *indptr, *src;
} plain_graph;

void plain_copy_sum(const plain_graph *graph, IN_ x, OUT_ out, size_t width);
void plain_weighted_sum(const plain_graph *graph, IN_ x, IN_ weights, OUT_ out, size_t width);
void plain_max(const plain_graph *graph, IN_ x, OUT_ out, size_t width);

#endif
