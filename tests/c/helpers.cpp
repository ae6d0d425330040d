// The header's helpers in C++17.
#include <assert.h>

// As many SDKs wrap every C header.
extern "C" {
#include "kernlet.h"
}

int main() {
    const float a[6] = {1, 2, 3, 4, 5, 6}, x[3] = {1, 0, -1}, rows[2][3] = {{1, 2, 3}, {4, 5, 9}};
    float y[2], outer[2][3];
    const auto out = kl::view_mut(y);

    assert(kl_mv_f32(kl::view(a, 2, 3), kl::view(x), out) == KL_OK);
    assert(y[0] == -2 && y[1] == -2);
    assert(kl_mv_f32(kl::view(rows), kl::view_at(a + 3, 3, 3), out) == KL_OK);
    assert(y[0] == 32 && y[1] == 95);
    assert(kl_mv_backward_f32(kl::view(rows), kl::view(x), kl::as_const(out), kl::view_mut(outer),
                              nullptr) == KL_OK);
    assert(outer[1][2] == -95);
    assert(kl_mv_f32(kl::view(a, 3, 3), kl::view(x), out) == KL_ERR_TOO_SHORT);

    assert(kl_compact_linear_f32(KL_FASTEST, kl::rows(x, 1, 3), a, nullptr, 0, kl::rows_mut(y, 1, 2)) ==
           KL_OK);
    assert(y[0] == -4 && y[1] == -4);

    // A copy has a shape of its own.
    int16_t steps[4];
    auto whole = kl::view_mut_at(steps, 1);
    whole = kl::view_mut_at(steps, 4);
    assert(kl_arange_i16(5, 2, whole) == KL_OK && steps[3] == 11);

    // On Arm, these are other types than int32_t and uint32_t.
    const int readings[3] = {30, -10, 20};
    unsigned order[3];
    uint64_t scratch[3];
    assert(kl_argsort_i32(kl::view(readings), 0, 0, kl::view_mut(order), scratch, 3) == KL_OK);
    assert(order[0] == 1 && order[2] == 0);
    int32_t copied[3];
    assert(kl_copy_i32(kl::view(readings), kl::view_mut(copied)) == KL_OK && copied[1] == -10);
}
