/* The calls with the most buffers on a host's stack stay within 64 KB of it. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "kernlet.h"

enum { SIDE = 70, DEEP = 8200, PAINT = 0xa5, MOST = 64 << 10 };

static double x[SIDE * DEEP], y[2 * SIDE * SIDE];
static union {
    unsigned char bytes[8 * MOST];
    long double aligned;
} stack;
static size_t used;

static void *calls(void *status) {
    const size_t square[] = {SIDE, SIDE};
    const ptrdiff_t turned[] = {1, SIDE}, gaps[] = {2 * SIDE, 2};
    const kl_view_f64 transposed = {x, KL_LEN(x), 0, 2, square, turned};
    const kl_view_mut_f64 strided = {y, KL_LEN(y), 0, 2, square, gaps};
    const kl_view_f64 *deep = KL_VIEW(f64, x, SIDE, DEEP);
    const uint32_t indptr[] = {0, DEEP};
    size_t untouched = 0;

    *(int *)status = kl_matmul_f64(1, &transposed, &transposed, 1, &strided) ||
                     kl_linear_f64(deep, deep, NULL, &strided) ||
                     kl_reduce_axis_f64(&transposed, 1, KL_REDUCE_MAX, KL_VIEW_MUT(f64, y, SIDE)) ||
                     kl_segment_reduce_f64(indptr, 1, KL_REDUCE_SUM, KL_VIEW(f64, x, DEEP, 3, 2),
                                           KL_VIEW_MUT(f64, y, 1, 3, 2), NULL);
    while (stack.bytes[untouched] == PAINT) untouched++;
    used = (size_t)((uintptr_t)square - (uintptr_t)&stack.bytes[untouched]);
    return NULL;
}

int main(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    int failed = 1;

    memset(stack.bytes, PAINT, sizeof stack.bytes);
    if (pthread_attr_init(&attributes) ||
        pthread_attr_setstack(&attributes, stack.bytes, sizeof stack.bytes) ||
        pthread_create(&thread, &attributes, calls, &failed) || pthread_join(thread, NULL)) {
        return 1;
    }
    printf("the deepest calls take %zu bytes of stack on %s\n", used, kl_backend_name());
    return failed || used > MOST;
}
