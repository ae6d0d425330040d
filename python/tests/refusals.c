/* Each bad call of a compiled model gets its status, and leaves the outputs untouched. */
#include <stdio.h>
#include <string.h>

#include "net.h"

static uint64_t arena[NET_ARENA_BYTES / 8 + 1];
static float h[NET_OUT0_MAX_LEN + 1], out0[NET_OUT0_MAX_LEN], out1[NET_OUT1_MAX_LEN];
static const uint32_t ends[] = {0, 2}, past[] = {0, 3}, kinds[] = {0, 4, 1}, unknown[] = {0, 4, 5};

#define EXPECT(wanted, change)                                                                     \
    do {                                                                                           \
        net_io io = {3, 2, ends, ends, kinds, h, out0, out1}, *given = &io;                        \
        char *memory = (char *)arena;                                                              \
        size_t bytes = NET_ARENA_BYTES;                                                            \
        out0[0] = out1[0] = 77;                                                                    \
        change;                                                                                    \
        const kl_status status = net_run(given, memory, bytes);                                    \
        if (status != wanted || (status != KL_OK && (out0[0] != 77 || out1[0] != 77)))             \
            printf("%s gave %d\n", #change, (int)status);                                          \
    } while (0)

int main(void) {
    EXPECT(KL_OK, io.out0 = h);
    EXPECT(KL_OK, (io.num_edges = 0, io.src = io.dst = NULL));
    EXPECT(KL_ERR_NULL, given = NULL);
    EXPECT(KL_ERR_NULL, memory = NULL);
    EXPECT(KL_ERR_NULL, io.out1 = NULL);
    EXPECT(KL_ERR_NULL, io.src = NULL);
    EXPECT(KL_ERR_MISALIGNED, memory++);
    EXPECT(KL_ERR_TOO_SHORT, bytes--);
    EXPECT(KL_ERR_OUT_OF_DOMAIN, io.num_nodes = 0);
    EXPECT(KL_ERR_TOO_LARGE, io.num_nodes = NET_MAX_NODES + 1);
    EXPECT(KL_ERR_TOO_LARGE, io.num_edges = SIZE_MAX);
    EXPECT(KL_ERR_INDEX_OUT_OF_RANGE, io.dst = past);
    EXPECT(KL_ERR_INDEX_OUT_OF_RANGE, io.kinds = unknown);
    EXPECT(KL_ERR_OVERLAP, io.out0 = h + 1);
    EXPECT(KL_ERR_OVERLAP, io.out1 = h);
    EXPECT(KL_ERR_OVERLAP, io.out1 = out0);
    EXPECT(KL_ERR_OVERLAP, io.h = (float *)arena + 2);
    EXPECT(KL_ERR_OVERLAP, io.out1 = (float *)&io);
    puts("refused");
    return 0;
}
