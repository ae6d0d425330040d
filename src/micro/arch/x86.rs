//! AVX2 with FMA, and AVX-512.

use core::arch::x86_64::{__m128, __m256, __m256i};

use pulp::x86::V3;
#[cfg(feature = "avx512")]
use pulp::x86::V4;
use pulp::{Simd, cast, u32x8};

use super::{Isa, cross_terms};

/// Eight words read from `8 - n` on are a mask of the first `n`.
static SLIDING_MASK: [i32; 16] = [-1, -1, -1, -1, -1, -1, -1, -1, 0, 0, 0, 0, 0, 0, 0, 0];

impl Isa for V3 {
    /// The number of words.
    type Prefix = u8;

    #[inline(always)]
    unsafe fn widen_bytes(self, from: *const i8) -> u32x8 {
        // SAFETY: the caller vouches for these bytes.
        cast(self.avx2._mm256_cvtepi8_epi16(cast(unsafe { from.cast::<[i8; 16]>().read() })))
    }

    #[inline(always)]
    fn add_products(self, sums: u32x8, a: u32x8, b: u32x8) -> u32x8 {
        self.add_u32s(sums, cast(self.avx2._mm256_madd_epi16(cast(a), cast(b))))
    }

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        self.vectorize(kernel)
    }

    #[inline(always)]
    fn prefix(self, words: usize) -> u8 {
        words.min(8) as u8
    }

    #[inline(always)]
    unsafe fn load_prefix(self, words: u8, from: *const u32) -> u32x8 {
        debug_assert!(words <= 8);
        // SAFETY: `prefix` keeps `words` within 8, so the mask lies in its table. Masked-off
        // words are not accessed, and the caller vouches for the others.
        unsafe {
            let mask = SLIDING_MASK.as_ptr().add(8 - usize::from(words)).cast::<__m256i>();
            cast(self.avx2._mm256_maskload_epi32(from.cast(), mask.read_unaligned()))
        }
    }

    /// In up to three plain stores, because AMD cores microcode the masked one.
    #[inline(always)]
    unsafe fn store_prefix(self, words: u8, mut to: *mut u32, value: u32x8) {
        let [mut rest, high]: [__m128; 2] = cast(value);
        // SAFETY: the stores cover exactly the first `words` words, which the caller vouches for.
        unsafe {
            if words == 8 {
                return to.cast::<u32x8>().write_unaligned(value);
            }
            if words & 4 != 0 {
                to.cast::<__m128>().write_unaligned(rest);
                (to, rest) = (to.add(4), high);
            }
            if words & 2 != 0 {
                to.cast::<f64>().write_unaligned(self.sse2._mm_cvtsd_f64(cast(rest)));
                (to, rest) = (to.add(2), self.sse._mm_movehl_ps(rest, rest));
            }
            if words & 1 != 0 {
                to.cast::<f32>().write(self.sse._mm_cvtss_f32(rest));
            }
        }
    }

    #[inline(always)]
    fn permute(self, words: u32x8, order: u32x8) -> u32x8 {
        cast(self.avx2._mm256_permutevar8x32_ps(cast(words), cast(order)))
    }

    #[inline(always)]
    fn unzip(self, lane_words: usize, a: u32x8, b: u32x8) -> [u32x8; 2] {
        let (avx, a, b): (_, __m256, __m256) = (self.avx, cast(a), cast(b));
        cast(if lane_words == 1 {
            [avx._mm256_shuffle_ps::<0x88>(a, b), avx._mm256_shuffle_ps::<0xDD>(a, b)]
        } else {
            [avx._mm256_shuffle_ps::<0x44>(a, b), avx._mm256_shuffle_ps::<0xEE>(a, b)]
        })
    }

    #[inline(always)]
    fn unzip_blocks(self, a: u32x8, b: u32x8) -> [u32x8; 2] {
        let (avx, a, b) = (self.avx, cast(a), cast(b));
        cast([avx._mm256_permute2f128_ps::<0x20>(a, b), avx._mm256_permute2f128_ps::<0x31>(a, b)])
    }

    #[inline(always)]
    fn greater(self, lane_words: usize, a: u32x8, b: u32x8) -> Option<u32x8> {
        Some(match lane_words {
            1 => cast(self.avx._mm256_max_ps(cast(a), cast(b))),
            _ => cast(self.avx._mm256_max_pd(cast(a), cast(b))),
        })
    }

    #[inline(always)]
    fn sign_bits(self, lane_words: usize, words: u32x8) -> u32 {
        match lane_words {
            1 => self.avx._mm256_movemask_ps(cast(words)) as u32,
            _ => self.avx._mm256_movemask_pd(cast(words)) as u32,
        }
    }

    #[inline(always)]
    fn mul_add_wide(self, halves: [u32x8; 2], factor: u64, addend: u64) -> [u32x8; 2] {
        let crossed = cross_terms(self, halves, factor);
        let (avx, low, factor) = (self.avx2, cast(halves[0]), cast(self.splat_u32s(factor as u32)));
        let addend = cast(self.splat_u64s(addend));
        let front = avx._mm256_mul_epu32(avx._mm256_unpacklo_epi32(low, low), factor);
        let back = avx._mm256_mul_epu32(avx._mm256_unpackhi_epi32(low, low), factor);
        let [low, carried] = self.unzip(
            1,
            cast(avx._mm256_add_epi64(front, addend)),
            cast(avx._mm256_add_epi64(back, addend)),
        );
        [low, self.add_u32s(carried, crossed)]
    }
}

#[cfg(feature = "avx512")]
impl Isa for V4 {
    /// One bit per word.
    type Prefix = u16;

    #[inline(always)]
    unsafe fn widen_bytes(self, from: *const i8) -> pulp::u32x16 {
        // SAFETY: the caller vouches for these bytes.
        cast(self.avx512bw._mm512_cvtepi8_epi16(cast(unsafe { from.cast::<[i8; 32]>().read() })))
    }

    #[inline(always)]
    fn add_products(self, sums: pulp::u32x16, a: pulp::u32x16, b: pulp::u32x16) -> pulp::u32x16 {
        self.add_u32s(sums, cast(self.avx512bw._mm512_madd_epi16(cast(a), cast(b))))
    }

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        self.vectorize(kernel)
    }

    #[inline(always)]
    fn prefix(self, words: usize) -> u16 {
        ((1u32 << words.min(16)) - 1) as u16
    }

    #[inline(always)]
    unsafe fn load_prefix(self, mask: u16, from: *const u32) -> Self::u32s {
        // SAFETY: masked-off words are not accessed, and the caller vouches for the others.
        cast(unsafe { self.avx512f._mm512_maskz_loadu_ps(mask, from.cast()) })
    }

    #[inline(always)]
    unsafe fn store_prefix(self, mask: u16, to: *mut u32, words: Self::u32s) {
        // SAFETY: masked-off words are not accessed, and the caller vouches for the others.
        unsafe { self.avx512f._mm512_mask_storeu_ps(to.cast(), mask, cast(words)) }
    }

    #[inline(always)]
    fn permute(self, words: Self::u32s, order: Self::u32s) -> Self::u32s {
        cast(self.avx512f._mm512_permutexvar_ps(cast(order), cast(words)))
    }

    #[inline(always)]
    fn unzip(self, lane_words: usize, a: Self::u32s, b: Self::u32s) -> [Self::u32s; 2] {
        let (avx, a, b) = (self.avx512f, cast(a), cast(b));
        cast(if lane_words == 1 {
            [avx._mm512_shuffle_ps::<0x88>(a, b), avx._mm512_shuffle_ps::<0xDD>(a, b)]
        } else {
            [avx._mm512_shuffle_ps::<0x44>(a, b), avx._mm512_shuffle_ps::<0xEE>(a, b)]
        })
    }

    #[inline(always)]
    fn unzip_blocks(self, a: Self::u32s, b: Self::u32s) -> [Self::u32s; 2] {
        let (avx, a, b) = (self.avx512f, cast(a), cast(b));
        cast([avx._mm512_shuffle_f32x4::<0x88>(a, b), avx._mm512_shuffle_f32x4::<0xDD>(a, b)])
    }

    #[inline(always)]
    fn greater(self, lane_words: usize, a: Self::u32s, b: Self::u32s) -> Option<Self::u32s> {
        Some(match lane_words {
            1 => cast(self.avx512f._mm512_max_ps(cast(a), cast(b))),
            _ => cast(self.avx512f._mm512_max_pd(cast(a), cast(b))),
        })
    }

    #[inline(always)]
    fn sign_bits(self, lane_words: usize, words: Self::u32s) -> u32 {
        match lane_words {
            1 => self.avx512dq._mm512_movepi32_mask(cast(words)).into(),
            _ => self.avx512dq._mm512_movepi64_mask(cast(words)).into(),
        }
    }

    #[inline(always)]
    fn join_wide(self, [low, high]: [Self::u32s; 2]) -> [Self::u32s; 2] {
        let (avx, low, high) = (self.avx512f, cast(low), cast(high));
        cast([avx._mm512_unpacklo_epi32(low, high), avx._mm512_unpackhi_epi32(low, high)])
    }

    #[inline(always)]
    fn split_wide(self, [a, b]: [Self::u32s; 2]) -> [Self::u32s; 2] {
        self.unzip(1, a, b)
    }

    #[inline(always)]
    fn mul_add_wide(self, [a, b]: [Self::u32s; 2], factor: u64, addend: u64) -> [Self::u32s; 2] {
        let (factor, addend) = (cast(self.splat_u64s(factor)), cast(self.splat_u64s(addend)));
        cast([
            self.avx512f
                ._mm512_add_epi64(self.avx512dq._mm512_mullo_epi64(cast(a), factor), addend),
            self.avx512f
                ._mm512_add_epi64(self.avx512dq._mm512_mullo_epi64(cast(b), factor), addend),
        ])
    }
}
