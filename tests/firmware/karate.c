/* Runs the karate club example on Cortex-M4F, and measures its stack and one more epoch. */
#define main example_main
#include "../../examples/c/karate.c"
#undef main

#define PAINTED_WORDS 2048
#include "harness.h"
#include "instructions.h"

int main(void) {
    int (*volatile example)(void) = example_main;
    volatile uint32_t *top = paint_stack();
    CHECK(example() == 0);
    int stack = stack_used(top);

    unsigned long instructions;
    COUNT_INSTRUCTIONS(instructions, __asm__ volatile(".rept 100\nnop\n.endr"));
    CHECK(instructions >= 100 && instructions <= 102);
    COUNT_INSTRUCTIONS(instructions, CHECK(train(EPOCHS + 1) == KL_OK));
    printf("stack %d instructions %lu\n", stack, instructions);
    return 0;
}
