//! The arithmetic of int8 results, and what those calls refuse.

mod packed;

pub use packed::{Layer, Packed, packed_len};

use crate::Error;
use crate::error::check_domain;

use crate::target::HAS_LONG_PRODUCT;
use crate::view::Quantization;

/// Returns the zero point.
#[inline(always)]
pub fn check(operand: &'static str, form: Quantization) -> Result<i32, Error> {
    let is_valid = is_scale(form.scale) && i8::try_from(form.zero_point).is_ok();
    check_domain(is_valid, operand, "of a positive, normal scale and a zero point in int8")?;
    Ok(form.zero_point)
}

/// By its bits, as comparing floats is a call without an FPU.
#[inline(always)]
pub fn is_scale(scale: f32) -> bool {
    (f32::MIN_POSITIVE.to_bits()..f32::INFINITY.to_bits()).contains(&scale.to_bits())
}

/// The ratio `multiplier / 2^shift` of two scales. Its 14 bits let a 16-bit sum be scaled in 32.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Ratio {
    pub multiplier: i32,
    /// From 1 to 62.
    pub shift: u32,
}

impl Ratio {
    /// One step of an input may be at most this many of the output.
    const LIMIT: f32 = 4096.0;

    #[inline(always)]
    pub fn new(ratio: f32) -> Result<Self, Error> {
        let is_in_range = ratio.abs().to_bits() <= Self::LIMIT.to_bits();
        check_domain(is_in_range, "out", "of a scale that is at least 1/4096 of its inputs'")?;
        Ok(Self::of(ratio))
    }

    /// Of a ratio that is no larger than one which `new` has taken.
    #[inline(always)]
    pub fn of(ratio: f32) -> Self {
        let bits = ratio.to_bits();
        let (size, shift) =
            (((bits & 0x7f_ffff | 0x80_0000) + 512) >> 10, 140 - (bits >> 23 & 0xff) as i32);
        let multiplier = if shift > 62 { 0 } else { size as i32 };
        let multiplier = if ratio.is_sign_negative() { -multiplier } else { multiplier };
        Self { multiplier, shift: shift.clamp(1, 62) as u32 }
    }

    /// The nearest multiplier at a `shift` that is no larger.
    #[inline(always)]
    pub fn at(self, shift: u32) -> i32 {
        ((self.multiplier << 1).checked_shr(self.shift - shift).unwrap_or(0) + 1) >> 1
    }

    /// `sum` times the ratio, with halves rounded up, plus `zero_point`, and saturated.
    #[inline(always)]
    pub fn apply(self, sum: i32, zero_point: i32) -> i8 {
        let doubled = (i64::from(sum) * i64::from(self.multiplier)) >> (self.shift - 1);
        (((doubled + 1) >> 1) + i64::from(zero_point)).clamp(-128, 127) as i8
    }
}

/// Of a product by a `multiplier` that is not negative, rounded.
#[inline(always)]
fn upper_half(value: i32, multiplier: i32) -> i32 {
    if HAS_LONG_PRODUCT {
        return ((i64::from(value) * i64::from(multiplier) + (1 << 31)) >> 32) as i32;
    }
    let (low, high, [by_low, by_high]) =
        (value & 0xffff, value >> 16, [multiplier & 0xffff, multiplier >> 16]);
    let first = (high * by_low).wrapping_add(((low as u32 * by_low as u32) >> 16) as i32);
    let second = (low.wrapping_mul(by_high) as u32).wrapping_add((first as u32 & 0xffff) + 0x8000);
    (high * by_high).wrapping_add(first >> 16).wrapping_add((second >> 16) as i32)
}

/// TFLite Micro's requantisation, which rounds twice. `sum` is under 2³⁰ in size.
#[inline(always)]
pub fn requantize(sum: i32, multiplier: i32, exponent: i8) -> i32 {
    let high = |sum: i32| upper_half(sum.wrapping_mul(2), multiplier);
    if exponent >= 0 {
        // What is clamped here saturates anyway.
        return high(sum.clamp(-(1 << 15), (1 << 15) - 1).wrapping_shl(exponent as u32));
    }
    let high = high(sum);
    ((high.wrapping_add(high >> 31)).wrapping_shr(!exponent as u32)).wrapping_add(1) >> 1
}

/// The edges of some consecutive nodes. Returns the most that one has.
#[inline(always)]
pub fn check_edges(indptr: &[u32], edges: usize) -> Result<usize, Error> {
    let Some((&first, ends)) = indptr.split_first() else {
        return Err(Error::TooShort { operand: "indptr", needed: 1, actual: 0 });
    };
    let (mut start, mut most) = (first, 0);
    for (before, &end) in ends.iter().enumerate() {
        let Some(count) = end.checked_sub(start) else {
            let (expected, actual) = (start as usize, end as usize);
            return Err(Error::BadIndptr { position: before + 1, expected, actual });
        };
        (start, most) = (end, most.max(count));
    }
    if start as usize > edges {
        return Err(Error::BadIndptr {
            position: ends.len(),
            expected: edges,
            actual: start as usize,
        });
    }
    Ok(most as usize)
}

/// No sum of `terms` differences from a zero point, or products of two, may pass 2³¹.
#[inline(always)]
pub fn check_terms(terms: usize, are_products: bool) -> Result<(), Error> {
    let limit = i32::MAX as usize / if are_products { 255 * 255 } else { 255 };
    if terms > limit {
        Err(Error::TooLarge { operand: "terms of a sum", limit, actual: terms })
    } else {
        Ok(())
    }
}
