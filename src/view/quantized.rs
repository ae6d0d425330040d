//! Rows of `i8` that stand for real numbers.

use super::{Rows, RowsMut};

/// How an integer `q` stands for the real number `scale · (q − zero_point)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantization {
    /// A positive, normal number.
    pub scale: f32,
    /// From −128 to 127.
    pub zero_point: i32,
}

/// [`Rows`] or [`RowsMut`] of `i8`, and what they stand for.
#[derive(Clone, Copy, Debug)]
pub struct Quantized<R>(pub(crate) R, pub(crate) Quantization);

impl Rows<'_, i8> {
    /// Gives the rows their [`Quantization`], which the call that takes them checks.
    #[inline(always)]
    pub fn quantized(self, scale: f32, zero_point: i32) -> Quantized<Self> {
        Quantized(self, Quantization { scale, zero_point })
    }
}

impl RowsMut<'_, i8> {
    /// As [`Rows::quantized`].
    #[inline(always)]
    pub fn quantized(self, scale: f32, zero_point: i32) -> Quantized<Self> {
        Quantized(self, Quantization { scale, zero_point })
    }
}
