/* Counts instructions, not cycles, on QEMU's mps2-an386 under -icount shift=7. Each instruction
 * then takes 128 ns and SysTick ticks every 40, so the count is exact up to 5 million. */
#ifndef INSTRUCTIONS_H
#define INSTRUCTIONS_H

#include <stdint.h>

#define SYSTICK ((volatile uint32_t *)0xe000e010)
enum { SYSTICK_CONTROL, SYSTICK_RELOAD, SYSTICK_VALUE, MOST_TICKS = 0xffffff };

/* Sets `count` to the instructions that `statement` takes. */
#define COUNT_INSTRUCTIONS(count, statement)                                                       \
    do {                                                                                           \
        SYSTICK[SYSTICK_RELOAD] = MOST_TICKS;                                                      \
        SYSTICK[SYSTICK_CONTROL] = 5; /* on, from the core's clock */                              \
        uint32_t start_ = SYSTICK[SYSTICK_VALUE];                                                  \
        __asm__ volatile("" ::: "memory");                                                         \
        statement;                                                                                 \
        __asm__ volatile("" ::: "memory");                                                         \
        count = (((start_ - SYSTICK[SYSTICK_VALUE]) & MOST_TICKS) * 40 + 64) / 128 - 1;            \
    } while (0)

#endif
