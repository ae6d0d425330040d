//! From generator words to uniform and normal values. These bits are permanent.
//!
//! Everything is branch-free and unfused, so a loop over it vectorises and gives the same bits.

use super::Real;
use super::fits;

pub(crate) trait Variate: Real {
    /// The words of one element, low word first.
    const WORDS: usize;
    const LOG2: &[Self];
    const DEVIATE: [&[Self]; 2];

    /// On [0, 1).
    fn unit(bits: u64) -> Self;

    /// Whether `bits` lie in the upper half, and twice their distance from the nearer end of
    /// [0, 1]. Folding them as an integer keeps both tails exact and equal.
    fn folded(bits: u64) -> (bool, Self);

    /// The base-2 logarithm of a positive normal value.
    #[inline(always)]
    fn log2(self) -> Self {
        let (mantissa, exponent) = self.split_exponent();
        let s = (mantissa - Self::ONE) / (mantissa + Self::ONE);
        exponent + s * (s * s).polynomial(Self::LOG2)
    }

    /// On (0, 1], from all but the lowest bit.
    #[inline(always)]
    fn above_zero(bits: u64) -> Self {
        Self::folded(bits >> 1).1
    }

    /// `2^self` for values up to 0, or 0 where that would be subnormal.
    #[inline(always)]
    fn exp2(self) -> Self {
        let rounded = self + Self::ROUNDER;
        let rest = (self - (rounded - Self::ROUNDER)) * Self::LN_2;
        let mut series = Self::ONE;
        for power in (1..if Self::IS_SINGLE { 8 } else { 14 }).rev() {
            series = Self::ONE + series * (rest * (Self::ONE / Self::from_u32(power)));
        }
        if self > Self::LEAST_NORMAL.split_exponent().1 {
            rounded.power_of_two() * series
        } else {
            Self::ZERO
        }
    }

    /// How far into a tail `bits` lie, on a logarithmic scale.
    #[inline(always)]
    fn depth(bits: u64) -> Self {
        Self::ZERO - Self::folded(bits).1.log2()
    }

    /// The inverse normal CDF of the middle of the interval that `bits` stand for, given their
    /// [`depth`](Self::depth).
    #[inline(always)]
    fn deviate(bits: u64, t: Self) -> Self {
        let z = t * t.polynomial(Self::DEVIATE[0]) / t.polynomial(Self::DEVIATE[1]);
        if Self::folded(bits).0 { z } else { -z }
    }
}

impl Variate for f32 {
    const WORDS: usize = 1;
    const LOG2: &[Self] = &fits::LOG2_F32;
    const DEVIATE: [&[Self]; 2] = [&fits::DEVIATE_TOP_F32, &fits::DEVIATE_BOTTOM_F32];

    #[inline(always)]
    fn unit(bits: u64) -> Self {
        (bits as u32 >> 8) as i32 as f32 * (1.0 / (1u32 << 24) as f32)
    }

    #[inline(always)]
    fn folded(bits: u64) -> (bool, Self) {
        let word = bits as i32;
        (word < 0, ((word ^ (word >> 31)) as f32 + 0.5) * (1.0 / (1u32 << 31) as f32))
    }
}

impl Variate for f64 {
    const WORDS: usize = 2;
    const LOG2: &[Self] = &fits::LOG2_F64;
    const DEVIATE: [&[Self]; 2] = [&fits::DEVIATE_TOP_F64, &fits::DEVIATE_BOTTOM_F64];

    #[inline(always)]
    fn unit(bits: u64) -> Self {
        fraction(bits >> 12) + if bits & (1 << 11) != 0 { f64::EPSILON / 2.0 } else { 0.0 }
    }

    #[inline(always)]
    fn folded(bits: u64) -> (bool, Self) {
        let is_upper = (bits as i64) < 0;
        let nearer = if is_upper { !bits } else { bits };
        (is_upper, fraction((nearer >> 11) | 1))
    }
}

/// `mantissa · 2⁻⁵²`, exactly. AVX2 has no conversion from 64-bit integers.
#[inline(always)]
fn fraction(mantissa: u64) -> f64 {
    f64::from_bits(1f64.to_bits() | mantissa) - 1.0
}
