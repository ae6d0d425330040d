/* The header's helpers in C99, in a program that also links another Rust library. */
#include <assert.h>

#include "kernlet.h"

size_t other_sum(size_t count);

int main(void) {
    const float a[6] = {1, 2, 3, 4, 5, 6}, x[3] = {1, 0, -1}, rows[2][3] = {{1, 2, 3}, {4, 5, 9}};
    float y[2], z[3], outer[2][3];
    const kl_view_mut_f32 *out = KL_VIEW_MUT(f32, y, 2);

    assert(kl_mv_f32(KL_VIEW(f32, a, 2, 3), KL_VIEW(f32, x, 3), out) == KL_OK);
    assert(y[0] == -2 && y[1] == -2);
    assert(kl_mv_f32(KL_MATRIX(f32, rows), KL_VIEW_AT(f32, a + 3, 3, 3), out) == KL_OK);
    assert(y[0] == 32 && y[1] == 95);
    assert(kl_mv_f32(KL_TRANSPOSED(f32, a, 2, 3), KL_CONST(f32, out), KL_VIEW_MUT(f32, z, 3)) == KL_OK);
    assert(z[0] == 412 && z[2] == 666);
    assert(kl_mv_backward_f32(KL_MATRIX(f32, rows), KL_VIEW(f32, x, 3), KL_CONST(f32, out),
                              KL_MATRIX_MUT(f32, outer), NULL) == KL_OK);
    assert(outer[1][2] == -95);
    assert(kl_mv_f32(KL_VIEW(f32, a, 3, 3), KL_VIEW(f32, x, 3), out) == KL_ERR_TOO_SHORT);
    assert(other_sum(4) == 10);
    return 0;
}
