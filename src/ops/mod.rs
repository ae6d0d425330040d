//! The operators. Each checks its arguments in full, and only then runs a kernel that cannot fail.

pub mod gemv;
pub mod gsddmm;
pub mod gspmm;
pub mod meshgrid;
pub mod random;
pub mod ranges;
pub mod rank;

use core::fmt::Debug;

use crate::element::Whole;
use crate::kernel::{Kernels, Sorts};

/// The element types that can be ordered: the floats and the 8- to 64-bit integers. It is sealed.
#[expect(private_bounds, reason = "the private bound seals the trait and hides the kernels")]
pub trait Number: Copy + Debug + PartialOrd + Send + Sync + Sorts {}

/// The element types that operators compute in: `f32` and `f64`. It is sealed.
#[expect(private_bounds, reason = "as for `Number`")]
pub trait Float: Number + Kernels {}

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
