/* A generator that this release saved, after 1,000 words of the seed 2026 and the stream 7. */
#include <stdio.h>

#include "kernlet.h"

int main(void) {
    kl_rng saved = {0x7bfca491f22744c1u, 0x2d1603e88f5adaefu};
    float values[4];
    if (kl_uniform_f32(&saved, -1, 1, KL_VIEW_MUT(f32, values, 4))) return 1;
    for (int at = 0; at < 4; at++) printf("%a ", values[at]);
    if (kl_normal_f32(&saved, 0, 1, KL_VIEW_MUT(f32, values, 4))) return 1;
    for (int at = 0; at < 4; at++) printf("%a ", values[at]);
    return puts("") < 0;
}
