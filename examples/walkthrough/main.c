/* Tests the model, takes new weights if there are any, and classifies one window. */
#include <math.h>
#include <stdio.h>

#include "gestures.h"

static uint64_t arena[GESTURES_SELF_TEST_BYTES / 8];
static uint32_t received[GESTURES_WEIGHTS_BYTES / 4];

/* QEMU lets firmware read the host's files. Yours would take the blob from a radio. */
static const void *new_weights(void) {
    FILE *file = fopen("weights.bin", "rb");
    const size_t bytes = file ? fread(received, 1, sizeof received, file) : 0;
    return gestures_check_weights(received, bytes) == KL_OK ? received : NULL;
}

int main(void) {
    float window[3 * 32], logits[GESTURES_OUT_MAX_LEN];
    for (int at = 0; at < 3 * 32; at++) window[at] = sinf(0.8f * (float)at);
    printf("self-test: %s\n", kl_status_text(gestures_self_test(arena, sizeof arena)));

    const gestures_io io = {.input = window, .out = logits, .weights = new_weights()};
    kl_detail why;
    if (gestures_run_detailed(&io, arena, sizeof arena, &why) != KL_OK) {
        printf("%s, at %s[%zu]\n", kl_status_text(why.status), why.argument, why.axis);
        return 1;
    }
    int best = 0;
    for (int at = 1; at < 3; at++) best = logits[at] > logits[best] ? at : best;
    printf("gesture %d, with %s weights\n", best, io.weights ? "new" : "built-in");
    return 0;
}
