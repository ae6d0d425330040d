//! NEON on AArch64.

use core::arch::aarch64::{
    vaddvq_u32, vandq_u32, vcltzq_s32, vcombine_u32, vdup_n_u32, vdupq_n_u64, vget_low_s16,
    vget_low_u32, vld1_s8, vld1_u32, vld1q_lane_u32, vld1q_u32, vmlal_high_n_u32, vmlal_high_s16,
    vmlal_n_u32, vmlal_s16, vmovl_s8, vqtbl1q_u8, vst1_u32, vst1q_lane_u32, vst1q_u32, vuzp1q_u32,
    vuzp1q_u64, vuzp2q_u32, vuzp2q_u64,
};

use pulp::aarch64::Neon;
use pulp::{Simd, cast, u32x4};

use super::{Isa, cross_terms};

impl Isa for Neon {
    /// The number of words. NEON has no masks, but the branches on it always go the same way.
    type Prefix = u8;

    #[inline(always)]
    unsafe fn widen_bytes(self, from: *const i8) -> u32x4 {
        // SAFETY: `self` proves NEON, and the caller vouches for these bytes.
        cast(unsafe { vmovl_s8(vld1_s8(from)) })
    }

    #[inline(always)]
    fn add_products(self, sums: u32x4, a: u32x4, b: u32x4) -> u32x4 {
        let (a, b) = (cast(a), cast(b));
        // SAFETY: `self` proves NEON.
        cast(unsafe {
            vmlal_high_s16(vmlal_s16(cast(sums), vget_low_s16(a), vget_low_s16(b)), a, b)
        })
    }

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        // The target has NEON throughout, so there is no feature to switch on.
        kernel()
    }

    #[inline(always)]
    fn prefix(self, words: usize) -> u8 {
        words.min(4) as u8
    }

    #[inline(always)]
    unsafe fn load_prefix(self, words: u8, from: *const u32) -> u32x4 {
        // SAFETY: `self` proves NEON, and each arm reads exactly `words` words.
        cast(unsafe {
            let zeros = vdup_n_u32(0);
            match words {
                4.. => vld1q_u32(from),
                3 => vld1q_lane_u32::<2>(from.add(2), vcombine_u32(vld1_u32(from), zeros)),
                2 => vcombine_u32(vld1_u32(from), zeros),
                1 => vld1q_lane_u32::<0>(from, vcombine_u32(zeros, zeros)),
                0 => vcombine_u32(zeros, zeros),
            }
        })
    }

    #[inline(always)]
    unsafe fn store_prefix(self, words: u8, to: *mut u32, value: u32x4) {
        let value = cast(value);
        // SAFETY: `self` proves NEON, and each arm writes exactly `words` words.
        unsafe {
            match words {
                4.. => vst1q_u32(to, value),
                3 => {
                    vst1_u32(to, vget_low_u32(value));
                    vst1q_lane_u32::<2>(to.add(2), value);
                }
                2 => vst1_u32(to, vget_low_u32(value)),
                1 => vst1q_lane_u32::<0>(to, value),
                0 => {}
            }
        }
    }

    /// The table lookup picks bytes.
    #[inline(always)]
    fn pick(word: u32) -> u32 {
        word * 0x0404_0404 + u32::from_ne_bytes([0, 1, 2, 3])
    }

    #[inline(always)]
    fn permute(self, words: u32x4, order: u32x4) -> u32x4 {
        // SAFETY: `self` proves NEON.
        cast(unsafe { vqtbl1q_u8(cast(words), cast(order)) })
    }

    #[inline(always)]
    fn sign_bits(self, lane_words: usize, words: u32x4) -> u32 {
        let weights: [u32; 4] = if lane_words == 1 { [1, 2, 4, 8] } else { [0, 1, 0, 2] };
        // SAFETY: `self` proves NEON.
        unsafe { vaddvq_u32(vandq_u32(vcltzq_s32(cast(words)), cast(weights))) }
    }

    #[inline(always)]
    fn unzip(self, lane_words: usize, a: u32x4, b: u32x4) -> [u32x4; 2] {
        // SAFETY: `self` proves NEON.
        unsafe {
            if lane_words == 1 {
                cast([vuzp1q_u32(cast(a), cast(b)), vuzp2q_u32(cast(a), cast(b))])
            } else {
                cast([vuzp1q_u64(cast(a), cast(b)), vuzp2q_u64(cast(a), cast(b))])
            }
        }
    }

    #[inline(always)]
    fn mul_add_wide(self, halves: [u32x4; 2], factor: u64, addend: u64) -> [u32x4; 2] {
        // SAFETY: `self` proves NEON.
        let [low, carried] = unsafe {
            let (low, addend) = (cast(halves[0]), vdupq_n_u64(addend));
            let front = vmlal_n_u32(addend, vget_low_u32(low), factor as u32);
            self.unzip(1, cast(front), cast(vmlal_high_n_u32(addend, low, factor as u32)))
        };
        [low, self.add_u32s(carried, cross_terms(self, halves, factor))]
    }
}
