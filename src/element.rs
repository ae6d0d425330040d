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
    const INFINITY: Self;

    /// The value nearest to `count`.
    fn from_count(count: usize) -> Self;
    fn is_nan(self) -> bool;
    fn is_sign_negative(self) -> bool;
    /// Whether `self` replaces `best` as a running maximum: ties keep `best`, and the first NaN stays.
    #[inline(always)]
    fn beats(self, best: Self) -> bool {
        self > best || (self.is_nan() && !best.is_nan())
    }
    /// The value whose low bits are `id`, so that ids can travel in float registers.
    fn carrying(id: u32) -> Self;
    /// The inverse of [`Real::carrying`].
    fn carried(self) -> u32;
}

macro_rules! impl_real {
    ($float:ident, $bits:ident) => {
        impl Real for $float {
            const ZERO: Self = 0.0;
            const INFINITY: Self = $float::INFINITY;

            #[inline(always)]
            fn from_count(count: usize) -> Self {
                count as $float
            }
            #[inline(always)]
            fn is_nan(self) -> bool {
                $float::is_nan(self)
            }
            #[inline(always)]
            fn is_sign_negative(self) -> bool {
                $float::is_sign_negative(self)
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
