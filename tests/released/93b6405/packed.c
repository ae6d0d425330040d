/* A layer of 7 inputs and 5 outputs that this release packed. */
#include <stdio.h>

#include "kernlet.h"

static const int32_t packed[] = {
    1263271937, 7, 5, 1056964608, 1073741824, 2140932077, 368102310, 8675130, 418631337, 8872509,
    469160364, 9069888, 519689391, 9267267, 570218418, 9464646, 0, 0, 0, 0, 0, 0, -1971, -1872,
    -973, -874, -525, 0, 0, 0, 1374389504, 1374389504, 1649267456, 1374389504, 1374389504, 0, 0,
    0, -84477448, 247,
};

int main(void) {
    static const int8_t x[] = {-19, 100, -128, 127, 0, 55, -3, 9, -80, 41, 7, -7, 120, -64};
    int8_t y[10];
    if (kl_compact_linear_i8(KL_INT8(x, 2, 7, 0.5f, -19), packed, KL_LEN(packed),
                             KL_INT8_MUT(y, 2, 5, 2, 7)))
        return 1;
    for (int at = 0; at < 10; at++) printf("%d ", y[at]);
    return puts("") < 0;
}
