/* Each microkernel of the library against its definition in the loop IR, on buffers that end at a
 * guard. test_kernels.py writes defined.h and calls.h. */
#include <math.h>

#define RAM_BYTES 8000
#include "defined.h"
#include "harness.h"

static uint32_t seed = 1;

static uint32_t drawn(void) {
    seed = seed * 1664525 + 1013904223;
    return seed ^ seed >> 16;
}

/* Small whole numbers make every order of the sums exact. */
static float *floats(size_t count, int has_nan) {
    float *all = take(count);
    for (size_t at = 0; at < count; at++) all[at] = (float)(drawn() % 19) - 9;
    if (has_nan) all[drawn() % count] = drawn() % 2 ? NAN : -NAN;
    return all;
}

/* In rows of so many words, whose second is the shift. No sum of these outgrows 32 bits. */
static void *integers(size_t count, size_t row, uint32_t shift) {
    uint32_t *all = take(count);
    for (size_t at = 0; at < count; at++) {
        const uint32_t small = (drawn() & 0x01ff01ff) ^ (drawn() & 0x00010001) * 0xffff;
        all[at] = !row ? drawn() : at % row == 1 ? shift + drawn() % 3 : small;
    }
    return all;
}

#define FLOATS(name, outputs, ...)                                                                 \
    for (size_t depth = 1; depth < 20; depth++) {                                                  \
        const float *x = floats(depth, depth % 5 == 0), *w = floats((depth + 1) * outputs, 0);     \
        float *y = take(outputs), *wanted = take(outputs);                                         \
        PRIVATE(name)(x, depth, w, __VA_ARGS__(y));                                                \
        name(x, depth, w, __VA_ARGS__(wanted));                                                    \
        for (size_t at = 0; at < outputs; at++)                                                    \
            CHECK(y[at] == wanted[at] || (isnan(y[at]) && isnan(wanted[at])));                     \
        release();                                                                                 \
    }
#define OUTER(name, rows, width)                                                                   \
    for (int has_nan = 0; has_nan < 2; has_nan++) {                                                \
        float *factors = floats(rows, has_nan), *x = floats(width, 0);                             \
        float *y = floats(rows * width, 0), *wanted = copied(take(rows * width), y, rows * width); \
        factors[rows / 2] *= rows == 1;                                                            \
        PRIVATE(name)(factors, rows, x, y, width);                                                 \
        name(factors, rows, x, wanted, width);                                                     \
        for (size_t at = 0; at < rows * width; at++)                                               \
            CHECK(y[at] == wanted[at] || (isnan(y[at]) && isnan(wanted[at])));                     \
        release();                                                                                 \
    }
#define SORT(name, count)                                                                          \
    do {                                                                                           \
        static int64_t ours[count], wanted[count];                                                 \
        for (size_t at = 0; at < count; at++) ours[at] = wanted[at] = drawn() % 50 * 5000000000 + at; \
        PRIVATE(name)(ours, count);                                                                \
        name(wanted, count);                                                                       \
        CHECK(!memcmp(ours, wanted, sizeof ours) && ours[0] <= ours[count - 1]);                   \
    } while (0);
#define ONE_BLOCK(y) y
#define THREE_BLOCKS(y) y, 3

/* Some of the shifts leave results that do not fit, and some do not. */
#define INTEGERS(name, x_bytes, w_bytes, y_bytes, depth, outputs, shape)                           \
    for (uint32_t shift = 0, seen = 0; shift < 30; shift++) {                                      \
        const size_t row = 2 + depth * w_bytes / 4, words = (outputs * y_bytes + 3) / 4;           \
        void *x = integers(depth * x_bytes / 4, 0, 0), *w = integers(row * outputs, row, shift);   \
        void *y = take(words), *wanted = take(words);                                              \
        const int fits = PRIVATE(name)(x, w, y, shape) >> 16 == 0;                                 \
        CHECK(fits == (name(x, w, wanted, shape) >> 16 == 0));                                     \
        CHECK(!fits || digest(y, words) == digest(wanted, words));                                 \
        seen |= 1u << fits;                                                                        \
        CHECK(shift < 29 || seen == 3);                                                            \
        release();                                                                                 \
    }

/* Of 24 channels, among five rows. */
static uint32_t *taps(size_t count) {
    uint32_t *starts = take(count);
    for (size_t at = 0; at < count; at++) starts[at] = drawn() % 5 * 24;
    return starts;
}

#define CHANNELS(name, is_float)                                                                   \
    for (uint32_t count = 1; count < 20; count++) {                                                \
        const size_t words = is_float ? 24 : 12, each = is_float ? 8 + 8 * count : 16 + 4 * count; \
        void *x = is_float ? (void *)floats(120, 0) : integers(60, 0, 0), *starts = taps(count);   \
        uint32_t *w = is_float ? (void *)floats(3 * each, 0) : integers(3 * each, 1, 0);           \
        for (size_t at = 0; at < 24 && !is_float; at++) w[at / 8 * each + 8 + at % 8] = count;     \
        void *y = take(words), *wanted = take(words);                                              \
        const int fits = PRIVATE(name)(x, starts, (void *)w, y, 24 << 16 | count) >> 16 == 0;      \
        CHECK(fits == (name(x, starts, (void *)w, wanted, 24 << 16 | count) >> 16 == 0));          \
        CHECK(fits ? digest(y, words) == digest(wanted, words) : !is_float && count < 15);         \
        release();                                                                                 \
    }

int main(void) {
#ifdef __arm__
    /* Firmware may trap unaligned accesses. */
    *(volatile uint32_t *)0xe000ed14 |= 8;
#endif
#include "calls.h"
    show(&seed, 0);
    return 0;
}
