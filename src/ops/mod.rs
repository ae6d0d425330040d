//! The operators. Each checks its arguments in full, and only then runs a kernel that cannot fail.

pub mod activation;
pub mod elementwise;
pub mod gcn_norm;
pub mod gemv;
pub mod graph_backward;
pub mod gsddmm;
pub mod gspmm;
pub mod matmul;
pub mod meshgrid;
pub mod random;
pub mod ranges;
pub mod rank;
pub mod reduce;
pub mod rows;
pub mod segments;
pub mod softmax;
pub mod training;

use core::fmt::Debug;

use crate::Error;
use crate::element::Whole;
use crate::error::check_domain;
use crate::kernel::{Kernels, Sorts};
use crate::view::Layout;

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

fn check_not_negative<T: Float>(operand: &'static str, value: T) -> Result<(), Error> {
    check_domain(value.is_finite() && value >= T::ZERO, operand, "finite and at least 0")
}

/// The gradients on both sides of a result `y` have its shape. In place, one is both.
pub(crate) fn check_grads(
    y: &Layout,
    grad_y: Option<&Layout>,
    grad_x: &Layout,
) -> Result<(), Error> {
    grad_y.map_or(Ok(()), |grad| grad.check_shape("grad_y", y.shape()))?;
    grad_x.check_shape(if grad_y.is_some() { "grad_x" } else { "grad" }, y.shape())
}
