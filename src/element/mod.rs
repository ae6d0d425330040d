//! The element types, and what operators need of one element.

mod bf16;
mod either;
mod fits;
mod number;
mod real;
mod samplers;
mod series;
mod variate;

use core::fmt::Debug;

pub use bf16::{Bf16, ConvertsTo};
pub(crate) use either::{EitherFloat, PerFloat};
pub(crate) use number::{Numeric, Whole};
pub(crate) use real::Real;
pub(crate) use samplers::{Beta, Exponential, Gamma, Given, MOST_DRAWS, Poisson, Sampler};
pub(crate) use variate::Variate;

/// The element types that can be ordered: the floats and the 8- to 64-bit integers. It is sealed.
#[expect(private_bounds, reason = "the private bound seals the trait ")]
pub trait Number: Copy + Debug + PartialOrd + Send + Sync + Numeric {}

/// The element types that operators compute in: `f32` and `f64`. It is sealed.
#[expect(private_bounds, reason = "as for `Number`")]
pub trait Float: Number + Variate + EitherFloat {}

/// The 8- to 64-bit integers, signed and unsigned. It is sealed.
#[expect(private_bounds, reason = "as for `Number`")]
pub trait Integer: Number + Whole {}

macro_rules! numbers {
    ($kind:ident: $($element:ty),*) => {$(
        impl Number for $element {}
        impl $kind for $element {}
    )*};
}

numbers!(Float: f32, f64);
numbers!(Integer: i8, i16, i32, i64, u8, u16, u32, u64);
