/* A mesh of five thermometers. Each is compared with its neighbours, and a window of readings is
 * ranked. No malloc: the graph lives in flash and the rest in static arrays. */
#include <stdio.h>

#include "kernlet.h"

enum { SENSORS = 5, LINKS = 10, WINDOW = 6 };

/* Sensor v hears neighbours[first[v]] up to before neighbours[first[v + 1]]. */
static const uint32_t first[SENSORS + 1] = {0, 2, 4, 7, 9, 10};
static const uint32_t neighbours[LINKS] = {1, 2, 0, 2, 0, 1, 3, 2, 4, 3};

static const float celsius[SENSORS] = {20.5f, 21.0f, 20.0f, 35.5f, 21.5f};
static const int16_t window[WINDOW] = {212, 215, 212, 209, 301, 355};
static float nearby[SENSORS], ranks[WINDOW];
static uint64_t scratch[KL_RANK_SCRATCH_LEN(WINDOW)];

static kl_status survey(void) {
    kl_graph mesh;
    kl_status status =
        kl_graph_from_csr(&mesh, SENSORS, SENSORS, LINKS, first, neighbours, NULL, NULL, 0);
    if (status != KL_OK) return status;

    status = kl_gspmm_f32(&mesh, KL_OP_COPY_LHS, KL_REDUCE_MEAN, KL_VIEW(f32, celsius, SENSORS),
                          NULL, KL_VIEW_MUT(f32, nearby, SENSORS), NULL);
    if (status != KL_OK) return status;

    return kl_rank_i16_f32(KL_VIEW(i16, window, WINDOW), 0, NULL, KL_VIEW_MUT(f32, ranks, WINDOW),
                           scratch, KL_LEN(scratch));
}

int main(void) {
    kl_status status = survey();
    if (status != KL_OK) {
        printf("error: %s\n", kl_status_text(status));
        return 1;
    }
    for (int v = 0; v < SENSORS; v++)
        printf("sensor %d reads %.1f, its neighbours %.2f\n", v, celsius[v], nearby[v]);
    printf("the newest reading ranks %.1f of %d\n", ranks[WINDOW - 1], WINDOW);
    return 0;
}
