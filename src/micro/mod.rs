//! The microkernels: inner loops over pointers, counts and strides, each written once for every
//! element type and instruction set. They know nothing of views, graphs or errors.

pub mod activations;
mod arch;
pub mod attention;
pub mod cores;
pub mod elementwise;
pub mod gemv;
pub mod gradients;
pub mod gsddmm;
pub mod gspmm;
#[cfg(all(target_arch = "arm", feature = "helium"))]
mod helium;
pub mod int8;
pub mod layer_norm;
pub mod matmul;
pub mod models;
pub mod neighbours;
pub mod parts;
pub mod random;
pub mod ranges;
pub mod rank;
pub mod reduce;
pub mod samplers;
pub mod softmax;
pub mod top_k;
pub mod training;
#[cfg(all(target_arch = "arm", any(target_abi = "eabihf", feature = "fpu")))]
mod vfp;

pub(crate) use cores::{Core, dispatch, on_core};

#[cfg(all(target_arch = "arm", feature = "helium"))]
pub use helium::Helium as FlushingCore;
#[cfg(not(all(target_arch = "arm", any(target_abi = "eabihf", feature = "fpu"))))]
pub use pulp::Scalar as ScalarCore;
/// The core of the scalar backend.
#[cfg(all(target_arch = "arm", any(target_abi = "eabihf", feature = "fpu")))]
pub use vfp::Vfp as ScalarCore;
