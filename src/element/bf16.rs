//! A float for storage alone, and the conversions between element types.

use core::cmp::Ordering;

use super::{Float, Integer};

/// The bits of a bfloat16: the upper half of an `f32`, as in PyTorch and DGL. It compares by value.
///
/// ```
/// use kernlet::Bf16;
///
/// assert_eq!(Bf16::from_f32(257.0).to_f32(), 256.0);
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub struct Bf16(pub u16);

impl Bf16 {
    /// The nearest, or at a tie the even one. NaN stays NaN.
    #[inline(always)]
    pub const fn from_f32(value: f32) -> Self {
        let bits = value.to_bits();
        let is_nan = bits << 1 > 0xff00_0000;
        let rounded = if is_nan { bits | 1 << 22 } else { bits + 0x7fff + (bits >> 16 & 1) };
        Self((rounded >> 16) as u16)
    }

    /// It is exact.
    #[inline(always)]
    pub const fn to_f32(self) -> f32 {
        f32::from_bits((self.0 as u32) << 16)
    }
}

impl PartialEq for Bf16 {
    fn eq(&self, other: &Self) -> bool {
        self.to_f32() == other.to_f32()
    }
}

impl PartialOrd for Bf16 {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.to_f32().partial_cmp(&other.to_f32())
    }
}

/// The pairs that [`convert`](crate::convert) takes: any [`Integer`] to any [`Float`], and `f32` to and
/// from [`Bf16`]. It is sealed.
#[expect(private_bounds, reason = "the private bound seals the trait")]
pub trait ConvertsTo<B>: Copy + Nearest<B> {}

pub(crate) trait Nearest<B> {
    fn nearest(self) -> B;
}

impl<I: Integer, T: Float> ConvertsTo<T> for I {}
impl ConvertsTo<f32> for Bf16 {}
impl ConvertsTo<Bf16> for f32 {}

impl<I: Integer, T: Float> Nearest<T> for I {
    #[inline(always)]
    fn nearest(self) -> T {
        T::from_whole(self)
    }
}

impl Nearest<f32> for Bf16 {
    #[inline(always)]
    fn nearest(self) -> f32 {
        self.to_f32()
    }
}

impl Nearest<Bf16> for f32 {
    #[inline(always)]
    fn nearest(self) -> Bf16 {
        Bf16::from_f32(self)
    }
}
