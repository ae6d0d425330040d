// The header's helpers in C++17.
#include <cassert>
#include <vector>

#include "kernlet.h"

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

    // A copy has a shape of its own.
    std::vector<int16_t> steps(4);
    auto whole = kl::view_mut_at(steps.data(), 1);
    whole = kl::view_mut_at(steps.data(), steps.size());
    assert(kl_arange_i16(5, 2, whole) == KL_OK && steps[3] == 11);
}
