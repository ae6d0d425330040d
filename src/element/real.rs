//! Scalar arithmetic that `f32` and `f64` share.

use core::ops::{Add, Div, Mul, Neg, Sub};

use super::{Whole, series};

/// A floating-point element. No method that a kernel uses on `f32` computes in `f64`.
pub(crate) trait Real:
    pulp::bytemuck::Pod
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    const IS_SINGLE: bool = size_of::<Self>() == 4;
    const ZERO: Self;
    const HALF: Self;
    const ONE: Self;
    const MAX: Self;
    const INFINITY: Self;
    const NAN: Self;
    const EPSILON: Self;
    const LEAST_NORMAL: Self;
    const LN_2: Self;
    /// ln 2 as a short part, whose multiples are exact, and the rest.
    const LN_2_PARTS: [Self; 2];
    /// Below this, `exp` would leave the normal values.
    const LEAST_EXPONENT: Self;
    /// Adding this rounds a small value to a whole number, which lands biased in the low bits.
    const ROUNDER: Self;
    /// The Taylor series of `(exp(r) − 1 − r) / r²`, highest power first.
    const EXP_SERIES: &[Self];
    /// `log((1 + s) / (1 − s)) / s`, in `s²`.
    const LOG_SERIES: &[Self];
    /// The normal's tail beyond `x`, times `(x + 4) · exp(x² / 2)`, in `(x − 4) / (x + 4)`.
    const TAIL_SERIES: &[Self];
    /// Of `x` and `x³`, in twice the argument of GELU's tanh.
    const GELU_TERMS: [Self; 2];

    /// The value nearest to `count`, which is at most `isize::MAX`.
    fn from_count(count: usize) -> Self;
    fn from_u32(count: u32) -> Self;
    fn from_f32(value: f32) -> Self;
    fn from_whole(value: impl Whole) -> Self;
    fn is_nan(self) -> bool;
    fn is_finite(self) -> bool;
    fn is_sign_negative(self) -> bool;
    fn next_down(self) -> Self;
    fn sqrt(self) -> Self;
    /// `if self < 0 { 0 } else { self }`, from its bits.
    fn at_least_zero(self) -> Self;
    /// For the reference alone.
    fn through_f64(self, function: fn(f64) -> f64) -> Self;
    /// `self` as `m · 2^e` with `m` in [√½, √2), for a positive normal value.
    fn split_exponent(self) -> (Self, Self);
    /// `2^n`, for `self` = `n + ROUNDER`.
    fn power_of_two(self) -> Self;
    /// The value whose low bits are `id`, so that ids can travel in float registers.
    fn carrying(id: u32) -> Self;
    /// The inverse of [`Real::carrying`].
    fn carried(self) -> u32;
    fn to_u32(self) -> u32;
    fn bits(self) -> u64;
    fn of_bits(bits: u64) -> Self;

    /// Whether `self` replaces `best` as a running maximum: ties keep `best`, and the first NaN
    /// stays.
    #[inline(always)]
    fn beats(self, best: Self) -> bool {
        self > best || (self.is_nan() && !best.is_nan())
    }

    /// Horner's rule, highest power first. It is never fused, so every board gets the same bits.
    #[inline(always)]
    fn polynomial(self, coefficients: &[Self]) -> Self {
        let Some((&highest, mut others)) = coefficients.split_first() else { return Self::ZERO };
        let mut sum = highest;
        // Firmware is optimised for size, which would keep even so short a loop.
        macro_rules! first_terms {
            ($($term:tt)*) => {$(
                if let (Some(&coefficient), _) = (others.split_off_first(), $term) {
                    sum = sum * self + coefficient;
                }
            )*};
        }
        first_terms!(1 2 3 4 5 6);
        others.iter().fold(sum, |sum, &coefficient| sum * self + coefficient)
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
    ($float:ident, $bits:ident, $from_whole:ident, $least:literal, $terms:literal, $log:ident, $tail:ident) => {
        impl Real for $float {
            const ZERO: Self = 0.0;
            const HALF: Self = 0.5;
            const ONE: Self = 1.0;
            const MAX: Self = $float::MAX;
            const INFINITY: Self = $float::INFINITY;
            const NAN: Self = $float::NAN;
            const EPSILON: Self = $float::EPSILON;
            const LEAST_NORMAL: Self = $float::MIN_POSITIVE;
            const LN_2: Self = core::$float::consts::LN_2;
            const LN_2_PARTS: [Self; 2] = [355.0 / 512.0, -2.121_944_400_546_905_8e-4_f64 as Self];
            const LEAST_EXPONENT: Self = $least;
            const ROUNDER: Self = 1.5 / $float::EPSILON + ($float::MAX_EXP - 1) as Self;
            const EXP_SERIES: &[Self] = &{
                let (mut series, mut factorial, mut power) = ([0.0; $terms], 1.0, 2);
                while power < $terms + 2 {
                    factorial *= power as Self;
                    series[$terms + 1 - power] = 1.0 / factorial;
                    power += 1;
                }
                series
            };
            const LOG_SERIES: &[Self] = &series::$log;
            const TAIL_SERIES: &[Self] = &series::$tail;
            const GELU_TERMS: [Self; 2] = {
                let linear = core::f64::consts::SQRT_2 * core::f64::consts::FRAC_2_SQRT_PI;
                [linear as Self, (0.044715 * linear) as Self]
            };

            inherent!($float: is_nan -> bool, is_finite -> bool, is_sign_negative -> bool);
            inherent!($float: next_down -> Self);

            #[inline(always)]
            fn from_count(count: usize) -> Self {
                // Before AVX-512, x86 converts only signed 64-bit integers in one instruction.
                if usize::BITS == 64 { count as isize as $float } else { count as $float }
            }
            #[inline(always)]
            fn from_u32(count: u32) -> Self {
                count as $float
            }
            #[inline(always)]
            fn from_f32(value: f32) -> Self {
                value.into()
            }
            #[inline(always)]
            fn from_whole(value: impl Whole) -> Self {
                value.$from_whole()
            }
            #[inline(always)]
            fn power_of_two(self) -> Self {
                Self::from_bits(self.to_bits() << ($float::MANTISSA_DIGITS - 1))
            }
            #[inline(always)]
            fn at_least_zero(self) -> Self {
                let below = (-Self::INFINITY).to_bits().cast_signed();
                let is_negative = self.to_bits().wrapping_sub(1).cast_signed() < below;
                Self::from_bits(if is_negative { 0 } else { self.to_bits() })
            }
            #[inline]
            fn through_f64(self, function: fn(f64) -> f64) -> Self {
                function(self.into()) as Self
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
            #[inline(always)]
            fn to_u32(self) -> u32 {
                self as u32
            }
            #[inline(always)]
            fn bits(self) -> u64 {
                self.to_bits().into()
            }
            #[inline(always)]
            fn of_bits(bits: u64) -> Self {
                Self::from_bits(bits as $bits)
            }
        }
    };
}

impl_real!(f32, u32, to_f32, -87.3, 6, LOG_F32, TAIL_F32);
impl_real!(f64, u64, to_f64, -708.3, 12, LOG_F64, TAIL_F64);
