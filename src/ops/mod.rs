//! The operators. Each checks its arguments in full, and only then runs a kernel that cannot fail.

pub mod gsddmm;
pub mod gspmm;

use core::fmt::Debug;

use crate::kernel::Kernels;

/// The element types that operators compute in: `f32` and `f64`. It is sealed.
#[expect(private_bounds, reason = "the private bound seals the trait and hides the kernels")]
pub trait Float: Copy + Debug + PartialOrd + Send + Sync + Kernels {}

impl Float for f32 {}
impl Float for f64 {}
