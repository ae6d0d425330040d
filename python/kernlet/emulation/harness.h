/* What runs.py builds its programs on. Buffers are exactly as long as a call may
 * use, start as NaN, and have a guard word after them. With MEASURED, the call is marked for a trace. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            printf("%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                         \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

enum { MOST_BUFFERS = 16, GUARD = 0x5afe5afe };
static uint32_t *starts[MOST_BUFFERS], *ends[MOST_BUFFERS];
static size_t taken;

static void *take(size_t words) {
#ifdef __linux__
    uint32_t *start = malloc(4 * words + 4);
#else
    static uint64_t ram[RAM_BYTES / 8 + MOST_BUFFERS];
    uint32_t *start = taken ? ends[taken - 1] + 1 : (uint32_t *)ram;
#endif
    memset(start, 0xff, 4 * words);
    starts[taken] = start, ends[taken] = start + words;
    *ends[taken++] = GUARD;
    return words ? start : NULL;
}

static void release(void) {
    while (taken > 0) {
        CHECK(*ends[--taken] == GUARD);
#ifdef __linux__
        free(starts[taken]);
#endif
    }
}

static void show(const void *data, size_t words) {
    printf("out ");
    for (uint32_t word, at = 0; at < words; at++) {
        memcpy(&word, (const char *)data + 4 * at, 4);
        printf("%08lx", (unsigned long)word);
    }
    printf("\n");
}

static inline uint32_t digest(const void *data, size_t words) {
    uint32_t sum = 0;
    for (size_t at = 0; at < 4 * words; at++) sum = (sum ^ ((const uint8_t *)data)[at]) * 16777619;
    return sum;
}

static inline int is_untouched(const void *data, size_t words) {
    for (size_t at = 0; at < 4 * words; at++)
        if (((const uint8_t *)data)[at] != 0xff) return 0;
    return 1;
}

static inline void *copied(void *to, const void *from, size_t words) {
    return words ? memcpy(to, from, 4 * words) : to;
}

#ifdef MEASURED
__attribute__((noipa)) void mark(void) {}

enum { PAINTED = 1000 };
#define RUN(call)                                                                                  \
    do {                                                                                           \
        volatile uint32_t *top;                                                                    \
        STACK_POINTER(top);                                                                        \
        for (int word = 1; word <= PAINTED; word++) top[-word] = GUARD;                            \
        mark();                                                                                    \
        mark();                                                                                    \
        mark();                                                                                    \
        status = call;                                                                             \
        mark();                                                                                    \
        int used = PAINTED;                                                                        \
        while (top[-used] == GUARD) used--;                                                        \
        CHECK(used < PAINTED);                                                                     \
        printf("stack %d\n", 4 * used);                                                            \
    } while (0)
#ifdef __riscv
#define STACK_POINTER(to) __asm__ volatile("mv %0, sp" : "=r"(to))
#else
#define STACK_POINTER(to) __asm__ volatile("mov %0, sp" : "=r"(to))
#endif
#define SELF_TEST(function, bytes)
#else
#define SELF_TEST(function, bytes) CHECK(at > 0 || function(take(bytes / 4), bytes) == KL_OK); release()
#define RUN(call) status = call
#endif

typedef struct { unsigned lesson; float rate; } step;

/* Takes `steps` through `lessons`. One that is refused must change nothing. */
#define TEACH(learn, learned, bytes)                                                               \
    for (size_t at = 0; at < sizeof steps / sizeof *steps; at++) {                                 \
        const uint32_t before = digest(&learned, sizeof learned / 4);                              \
        void *arena = take(bytes / 4);                                                             \
        float loss = 0;                                                                            \
        kl_status status;                                                                          \
        RUN(learn(&lessons[steps[at].lesson], steps[at].rate, &loss, arena, bytes));               \
        printf("status %d\n", (int)status);                                                        \
        show(&loss, 1);                                                                            \
        CHECK(status == KL_OK || before == digest(&learned, sizeof learned / 4));                  \
        release();                                                                                 \
    }
