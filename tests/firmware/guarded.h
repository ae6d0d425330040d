/* Buffers that end where the MPU of a Cortex-M4 or M55 faults. */
#include "harness.h"

enum { GUARDED_BYTES = 1792, GUARDS = 3 };
static struct {
    uint8_t bytes[GUARDED_BYTES], guard[32];
} guarded[GUARDS] __attribute__((aligned(32)));

/* The last `len` elements before guard number `which`. */
#define LAST(type, which, len) ((type *)(void *)guarded[which].guard - (len))

static void raise_guards(void) {
#if __ARM_ARCH >= 7 && __ARM_ARCH_PROFILE == 'M'
    volatile uint32_t *const mpu = (volatile uint32_t *)0xe000ed94;
    enum { CONTROL, NUMBER, BASE, EXTENT };
    for (uint32_t region = 0; region < 2 * GUARDS; region++) {
        const uint32_t start = (uint32_t)guarded[region / 2].guard;
        mpu[NUMBER] = region, mpu[BASE] = start;
        /* Armv7-M has regions without access. On Armv8-M, two that overlap are that. */
        mpu[EXTENT] = __ARM_ARCH == 7 ? 4 << 1 | 1 : start | 1;
    }
    mpu[CONTROL] = 5;
    __asm__ volatile("dsb; isb");
#endif
#ifdef TOUCH_GUARD
    printf("%d\n", *(volatile uint8_t *)guarded[GUARDS - 1].guard);
#endif
}
