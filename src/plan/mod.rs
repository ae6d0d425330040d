//! Plans: from layouts to loops. They are plain data, built by safe code that knows no element type
//! and no instruction set.
//!
//! A plan fills its walk in place, as a copy would cost a microcontroller's stack.

mod edges;
mod elementwise;
mod gemv;
mod gradients;
mod gsddmm;
mod gspmm;
mod layer_norm;
mod machine;
mod matmul;
mod outcome;
mod random;
mod rank;
mod reduce;
mod softmax;
mod walk;

pub use {elementwise::*, gemv::*, gradients::*, gsddmm::*, gspmm::*, machine::*, matmul::*};
pub use {layer_norm::*, outcome::*, random::*, rank::*, reduce::*, softmax::*, walk::*};
