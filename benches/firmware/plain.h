/* What the plain loops of cases.h share: PCG32, a counting sort of edges, and ranks by qsort. */
#ifndef PLAIN_H
#define PLAIN_H

#include <stdlib.h>

#include "kernlet.h"

static inline uint32_t next(kl_rng *rng) {
    const uint64_t state = rng->state;
    const uint32_t mixed = (uint32_t)(((state >> 18) ^ state) >> 27), turn = state >> 59;
    rng->state = state * 6364136223846793005u + rng->increment;
    return mixed >> turn | mixed << (-turn & 31);
}

static inline float unit(kl_rng *rng) { return (next(rng) >> 8) * 0x1p-24f; }

static inline uint32_t below(kl_rng *rng, uint32_t count) {
    uint64_t product;
    do product = (uint64_t)next(rng) * count;
    while ((uint32_t)product < count && (uint32_t)product < -count % count);
    return product >> 32;
}

/* Writes where each destination's edges start, then their sources, then their ids. */
static inline void sort_edges(size_t nodes, size_t edges, const uint32_t *src, const uint32_t *dst,
                              uint32_t *restrict storage) {
    uint32_t *ends = storage + 1, *sources = ends + nodes, total = 0;
    for (size_t node = 0; node <= nodes; node++) storage[node] = 0;
    for (size_t edge = 0; edge < edges; edge++) ends[dst[edge]]++;
    for (size_t node = 0; node < nodes; node++) total += ends[node], ends[node] = total - ends[node];
    for (size_t edge = 0; edge < edges; edge++) {
        const uint32_t position = ends[dst[edge]]++;
        sources[position] = src[edge], sources[edges + position] = edge;
    }
}

/* The k nearest other points of each, by insertion. */
static inline void nearest(const float *restrict x, size_t count, size_t width, size_t k,
                           uint32_t *restrict near, float *restrict squares) {
    for (size_t query = 0; query < count; query++, near += k, squares += k) {
        size_t found = 0;
        for (size_t point = 0; point < count; point++) {
            if (point == query) continue;
            float sum = 0;
            for (size_t axis = 0; axis < width; axis++) {
                const float gap = x[query * width + axis] - x[point * width + axis];
                sum += gap * gap;
            }
            if (found == k && sum >= squares[k - 1]) continue;
            size_t at = found < k ? found++ : k - 1;
            for (; at > 0 && sum < squares[at - 1]; at--) squares[at] = squares[at - 1], near[at] = near[at - 1];
            squares[at] = sum, near[at] = point;
        }
    }
}

static const float *sort_keys;
static int by_key(const void *left, const void *right) {
    const float a = sort_keys[*(const uint32_t *)left], b = sort_keys[*(const uint32_t *)right];
    return (a > b) - (a < b);
}

static inline void argsort(const float *keys, size_t len, uint32_t *order) {
    for (size_t at = 0; at < len; at++) order[at] = at;
    sort_keys = keys;
    qsort(order, len, sizeof *order, by_key);
}

/* Of at most 512 values without ties. */
static inline void rank(const float *keys, size_t len, float *ranks) {
    uint32_t order[512];
    argsort(keys, len, order);
    for (size_t at = 0; at < len; at++) ranks[order[at]] = at + 1;
}

#endif
