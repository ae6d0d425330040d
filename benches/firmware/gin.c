/* Races examples/c/gin.c with plain_gin.c, as operators.c does its cases. */
#define main example_main
#include "../../examples/c/gin.c"
#undef main

#include "../../tests/firmware/harness.h"

void plain_gin(const gin_weights *w, const molecule *m, float logits[CLASSES]);

__attribute__((noipa)) void mark(void) {}

/* In place: each element is fetched from where the earlier swaps have left it. */
static void transpose(float *matrix, size_t rows, size_t columns) {
    const size_t last = rows * columns - 1;
    for (size_t start = 1; start < last; start++) {
        size_t at = start * columns % last;
        while (at < start) at = at * columns % last;
        const float kept = matrix[start];
        matrix[start] = matrix[at], matrix[at] = kept;
    }
}

int main(void) {
    kl_status (*volatile ours)(const gin_weights *, const molecule *, float *) = gin;
    float logits[2][CLASSES];
    CHECK(invent() == KL_OK);
    mark();
    mark();
    volatile uint32_t *top = paint_stack();
    mark();
    const kl_status status = ours(&weights, &sample, logits[0]);
    mark();
    const int our_stack = stack_used(top);
    for (int k = 0; k < BLOCKS; k++) {
        transpose(weights.blocks[k].inner, k ? HIDDEN : INPUTS, HIDDEN);
        transpose(weights.blocks[k].outer, HIDDEN, HIDDEN);
    }
    transpose(weights.head, HIDDEN, CLASSES);
    top = paint_stack();
    mark();
    plain_gin(&weights, &sample, logits[1]);
    mark();
    const int plain_stack = stack_used(top);
    CHECK(status == KL_OK);
    for (int at = 0; at < CLASSES; at++) {
        const float error = logits[0][at] / logits[1][at] - 1;
        CHECK(-1e-4f < error && error < 1e-4f);
    }
    printf("%d %d\n", our_stack, plain_stack);
    return 0;
}
