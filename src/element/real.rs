//! Scalar arithmetic that `f32` and `f64` share.

use core::ops::{Add, Div, Mul, Neg, Sub};

/// A floating-point element. No method of the `f32` form computes in `f64`.
pub(crate) trait Real:
    Copy
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + 'static
{
    const ZERO: Self;
    const HALF: Self;
    const ONE: Self;
    const INFINITY: Self;
    const NAN: Self;

    /// The value nearest to `count`.
    fn from_count(count: usize) -> Self;
    fn from_u32(count: u32) -> Self;
    fn is_nan(self) -> bool;
    fn is_finite(self) -> bool;
    fn is_sign_negative(self) -> bool;
    fn next_down(self) -> Self;
    fn sqrt(self) -> Self;
    /// `self` as `m · 2^e` with `m` in [√½, √2), for a positive normal value.
    fn split_exponent(self) -> (Self, Self);
    /// The value whose low bits are `id`, so that ids can travel in float registers.
    fn carrying(id: u32) -> Self;
    /// The inverse of [`Real::carrying`].
    fn carried(self) -> u32;

    /// Whether `self` replaces `best` as a running maximum: ties keep `best`, and the first NaN stays.
    #[inline(always)]
    fn beats(self, best: Self) -> bool {
        self > best || (self.is_nan() && !best.is_nan())
    }

    /// Horner's rule, highest power first. It is never fused, so every board gets the same bits.
    #[inline(always)]
    fn polynomial(self, coefficients: &[Self]) -> Self {
        let Some((&highest, others)) = coefficients.split_first() else { return Self::ZERO };
        others.iter().fold(highest, |sum, &coefficient| sum * self + coefficient)
    }
}

/// Forwards methods to the float's own.
macro_rules! inherent {
    ($float:ident: $($name:ident -> $output:ty),*) => {$(
        #[inline(always)]
        fn $name(self) -> $output {
            $float::$name(self)
        }
    )*};
}

macro_rules! impl_real {
    ($float:ident, $bits:ident) => {
        impl Real for $float {
            const ZERO: Self = 0.0;
            const HALF: Self = 0.5;
            const ONE: Self = 1.0;
            const INFINITY: Self = $float::INFINITY;
            const NAN: Self = $float::NAN;

            inherent!($float: is_nan -> bool, is_finite -> bool, is_sign_negative -> bool);
            inherent!($float: next_down -> Self);

            #[inline(always)]
            fn from_count(count: usize) -> Self {
                count as $float
            }
            #[inline(always)]
            fn from_u32(count: u32) -> Self {
                count as $float
            }
            #[inline]
            fn sqrt(self) -> Self {
                libm::Libm::<$float>::sqrt(self)
            }
            #[inline(always)]
            fn split_exponent(self) -> (Self, Self) {
                const SHIFT: u32 = $float::MANTISSA_DIGITS - 1;
                const LEAST: $bits = core::$float::consts::FRAC_1_SQRT_2.to_bits();
                let shifted = self.to_bits().wrapping_add(Self::ONE.to_bits() - LEAST);
                let exponent = ((shifted >> SHIFT) as i32).wrapping_sub($float::MAX_EXP - 1);
                (Self::from_bits((shifted & ((1 << SHIFT) - 1)).wrapping_add(LEAST)), exponent as Self)
            }
            #[inline(always)]
            fn carrying(id: u32) -> Self {
                $float::from_bits($bits::from(id))
            }
            #[inline(always)]
            fn carried(self) -> u32 {
                self.to_bits() as u32
            }
        }
    };
}

impl_real!(f32, u32);
impl_real!(f64, u64);
