//! What operators need of one element. The kernels and the reference both stand on this.

mod fits;
mod number;
mod real;
pub(crate) mod variate;

pub(crate) use number::{Numeric, Whole};
pub(crate) use real::Real;
