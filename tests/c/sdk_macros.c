/* The header after an SDK that defines the short type names as macros. */
#include <assert.h>
#include <stdint.h>

#define u8 uint8_t
#define u16 unsigned short
#define i32 int32_t
#define f64 double
#include "kernlet.h"

#define TYPE f32
#define BYTE u8

int main(void) {
    const u8 bytes[6] = {1, 2, 3, 4, 5, 6};
    u8 turned[3][2];
    u16 steps[3];
    f64 wide[3];
    float floats[3][2];
    const kl_view_mut_u16 *ramp = KL_VIEW_MUT(u16, steps, 3);

    assert(kl_copy_u8(KL_TRANSPOSED(u8, bytes, 2, 3), KL_MATRIX_MUT(u8, turned)) == KL_OK);
    assert(kl_convert_u8_f32(KL_MATRIX(BYTE, turned), KL_VIEW_MUT_AT(TYPE, floats[0], 6, 3, 2)) == KL_OK);
    assert(floats[2][0] == 3 && floats[2][1] == 6);
    assert(kl_copy_u8(KL_VIEW(u8, bytes, 3, 2), KL_MATRIX_MUT(BYTE, turned)) == KL_OK);
    assert(kl_copy_f32(KL_VIEW(TYPE, floats[2], 2), KL_VIEW_MUT(TYPE, floats[0], 2)) == KL_OK);
    assert(turned[2][0] == 5 && floats[0][1] == 6);
    assert(kl_arange_u16(7, 2, ramp) == KL_OK);
    assert(kl_convert_u16_f64(KL_CONST(u16, ramp), KL_VIEW_MUT(f64, wide, 3)) == KL_OK);
    assert(wide[2] == 11);
    return 0;
}
