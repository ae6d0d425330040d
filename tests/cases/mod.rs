//! Generated cases, shared by the property tests and the fuzz targets.
//!
//! Each `check` decodes a call from a [`Source`], decides by its own rules whether that call is
//! valid, and runs it on every backend. A valid call must agree with the reference; any other must
//! be refused with its outputs unchanged.

#![allow(dead_code, reason = "each test binary and fuzz target uses a part")]

pub mod activations;
pub mod attention;
pub mod bf16;
#[cfg(feature = "capi")]
#[allow(unsafe_code)]
pub mod capi;
pub mod compact;
pub mod compare;
pub mod edges;
pub mod elementwise;
pub mod gemv;
pub mod gradients;
pub mod gsddmm;
pub mod gspmm;
pub mod indices;
pub mod int8;
pub mod layer_norm;
pub mod matmul;
pub mod meshgrid;
pub mod models;
pub mod neighbours;
pub mod random;
pub mod ranges;
pub mod rank;
pub mod rows;
pub mod samplers;
pub mod shapes;
pub mod source;
pub mod steer;
pub mod tensor;
pub mod training;
pub mod values;
pub mod views;

pub use source::Source;
pub use tensor::Tensor;
pub use values::{Element, Palette, Real};

pub type Check = fn(&mut Source) -> Outcome;

/// How far a case got.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Refused,
    /// Valid, with nothing to compute.
    Empty,
    Computed,
}

impl Outcome {
    pub fn of_work(amount: usize) -> Self {
        if amount == 0 { Self::Empty } else { Self::Computed }
    }
}

/// `count`, divided by `KERNLET_TEST_DIVISOR` if a slow run has set that.
pub fn reduced(count: usize) -> usize {
    count / std::env::var("KERNLET_TEST_DIVISOR").map_or(1, |text| text.parse().unwrap())
}

/// Runs a generic check in `f32` or `f64`.
macro_rules! in_either_float {
    ($source:ident, $check:ident) => {
        if $source.flag() { $check::<f64>($source) } else { $check::<f32>($source) }
    };
}
pub(crate) use in_either_float;

/// Runs a generic check in one of the listed types.
macro_rules! in_one_of {
    ($source:ident, $check:ident: $($element:ty),*) => {{
        let check = $source.pick(&[$($check::<$element> as $crate::cases::Check),*]);
        check($source)
    }};
}
pub(crate) use in_one_of;
