/* What the test firmwares share. The same source runs on the host and on each board, and prints
 * lines that tests/checks/boards compares:
 *
 *     exact LABEL DIGEST             the same on every board
 *     close LABEL BOUND VALUE...     each value within the bound of the host's
 *     stack SYMBOL BYTES             how deep that call went
 */
#ifndef HARNESS_H
#define HARNESS_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernlet.h"

#define STRING_OF(text) #text
#define STRING(text) STRING_OF(text)
#define JOIN_NOW(a, b) a##_##b
#define JOIN(a, b) JOIN_NOW(a, b)

/* A typed firmware is compiled once for each TYPE (such as f32) and its ELEMENT (float). */
#define TYPED(name) JOIN(name, TYPE)
#define IN(...) KL_VIEW(TYPE, __VA_ARGS__)
#define OUT(...) KL_VIEW_MUT(TYPE, __VA_ARGS__)
#define TRANSPOSED(...) KL_TRANSPOSED(TYPE, __VA_ARGS__)

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            printf("failed at %s:%d\n", __FILE__, __LINE__);                                       \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

/* The stack below the caller is painted before a call, and searched afterwards. */
#if defined(__arm__) || defined(__riscv)
#ifndef PAINTED_WORDS
#define PAINTED_WORDS 512
#endif
enum { PAINT = 0x5aa55aa5 };
__attribute__((always_inline)) static inline volatile uint32_t *paint_stack(void) {
    volatile uint32_t *top;
#ifdef __arm__
    __asm__ volatile("mov %0, sp" : "=r"(top));
#else
    __asm__ volatile("mv %0, sp" : "=r"(top));
#endif
    for (int word = 1; word <= PAINTED_WORDS; word++) top[-word] = PAINT;
    return top;
}
__attribute__((always_inline)) static inline int stack_used(volatile uint32_t *top) {
    int words = PAINTED_WORDS;
    while (words > 0 && top[-words] == PAINT) words--;
    CHECK(words < PAINTED_WORDS);
    return 4 * words;
}
#else
#define paint_stack() NULL
#define stack_used(top) ((void)(top), 0)
#endif

/* With DETAILED, each call goes to its twin, which must describe a refusal and nothing else. */
#ifdef DETAILED
static kl_detail detail_;
#define NAME_OF(function) STRING(JOIN(function, detailed))
#define INVOKE(function, ...) (detail_.status = KL_OK, JOIN(function, detailed)(__VA_ARGS__, &detail_))
#define IS_DESCRIBED(outcome) (detail_.status == (outcome))
#else
#define NAME_OF(function) STRING(function)
#define INVOKE(function, ...) function(__VA_ARGS__)
#define IS_DESCRIBED(outcome) 1
#endif

/* During a call, a Cortex-M faults on any unaligned access: the bit UNALIGN_TRP of CCR. */
__attribute__((always_inline)) static inline void trap_unaligned(int is_on) {
#if __ARM_ARCH >= 7 && __ARM_ARCH_PROFILE == 'M'
    volatile uint32_t *const control = (volatile uint32_t *)0xe000ed14;
    *control = (*control & ~8u) | (is_on ? 8u : 0);
    __asm__ volatile("dsb; isb" : : : "memory");
#else
    (void)is_on;
#endif
}

/* Makes a call that must return `expected`. */
#define EXPECT(expected, function, ...)                                                            \
    do {                                                                                           \
        volatile uint32_t *top_ = paint_stack();                                                   \
        trap_unaligned(1);                                                                         \
        kl_status status_ = INVOKE(function, __VA_ARGS__);                                         \
        trap_unaligned(0);                                                                         \
        int bytes_ = stack_used(top_);                                                             \
        printf("stack %s %d\n", NAME_OF(function), bytes_);                                        \
        if (status_ != (expected)) printf("got: %s\n", kl_status_text(status_));                   \
        CHECK(status_ == (expected) && IS_DESCRIBED(status_));                                     \
    } while (0)
#define CALL(function, ...) EXPECT(KL_OK, function, __VA_ARGS__)

static inline uint32_t digest_of(uint32_t digest, const void *data, size_t size) {
    for (size_t at = 0; at < size; at++) digest = (digest ^ ((const uint8_t *)data)[at]) * 16777619;
    return digest;
}

/* NaN payloads may differ between boards. */
static inline int is_nan(double value) { return value != value; }

#define REPORT_EXACT(array)                                                                        \
    do {                                                                                           \
        uint32_t digest_ = 1;                                                                      \
        for (size_t at_ = 0; at_ < KL_LEN(array); at_++)                                           \
            digest_ = is_nan((double)(array)[at_])                                                 \
                          ? digest_of(digest_, "nan", 3)                                           \
                          : digest_of(digest_, &(array)[at_], sizeof (array)[at_]);                \
        printf("exact %s:%d %08lx\n", #array, __LINE__, (unsigned long)digest_);                   \
    } while (0)

#define REPORT_CLOSE(array, bound)                                                                 \
    do {                                                                                           \
        printf("close %s:%d %a", #array, __LINE__, (double)(bound));                               \
        for (size_t at_ = 0; at_ < KL_LEN(array); at_++) printf(" %a", (double)(array)[at_]);      \
        printf("\n");                                                                              \
    } while (0)

/* The promised error of a sum of `terms` terms, none greater than 1 in size. Epsilon is twice the
 * rounding unit, which leaves room for the host's own error. */
#define EPSILON (sizeof(ELEMENT) == 4 ? 0x1p-23 : 0x1p-52)
#define SUM_BOUND(terms) (((terms) + 2) * EPSILON * (terms))

/* The assembly loops must restore the FPU's registers that a caller keeps values in. */
static inline void run_keeping_registers(void (*volatile run)(void)) {
#if defined(__arm__) && defined(__ARM_FP)
    static const float kept[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    static float found[16];
    __asm__ volatile("vldmia %0, {s16-s31}" : : "r"(kept) : "memory");
    run();
    __asm__ volatile("vstmia %0, {s16-s31}" : : "r"(found) : "memory");
    CHECK(memcmp(kept, found, sizeof kept) == 0);
#else
    run();
#endif
}

static inline kl_rng seeded(void) {
    kl_rng rng;
    CALL(kl_rng_seed, &rng, 2026, 7);
    return rng;
}

/* Fills an array of floats from [-1, 1). */
#define RANDOMIZE(rng, array) CALL(TYPED(kl_uniform), rng, -1, 1, OUT(array, KL_LEN(array)))

/* A bipartite graph whose last destination has no edges. */
enum { NUM_SRC = 5, NUM_DST = 4, NUM_EDGES = 21 };
static inline kl_graph sample_graph(void) {
    static uint32_t src[NUM_EDGES], dst[NUM_EDGES];
    static uint32_t storage[KL_GRAPH_STORAGE_LEN(NUM_DST, NUM_EDGES)];
    kl_rng rng = seeded();
    kl_graph graph;
    CALL(kl_integers_u32, &rng, 0, NUM_SRC, KL_VIEW_MUT(u32, src, NUM_EDGES));
    CALL(kl_integers_u32, &rng, 0, NUM_DST - 1, KL_VIEW_MUT(u32, dst, NUM_EDGES));
    CALL(kl_graph_from_coo, &graph, NUM_SRC, NUM_DST, NUM_EDGES, src, dst, storage, KL_LEN(storage));
    return graph;
}

#endif
