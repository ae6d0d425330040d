//! What each operator accepts: its option types, and its rules for shapes and values. The fast
//! operators and the reference share these, so they refuse the same calls.

pub mod activations;
pub mod attention;
pub mod compact;
pub mod elementwise;
pub mod gcn_norm;
pub mod gemv;
pub mod gradients;
pub mod gsddmm;
pub mod gspmm;
pub mod int8;
pub mod layer_norm;
pub mod matmul;
pub mod meshgrid;
pub mod neighbours;
pub mod operand;
pub mod random;
pub mod ranges;
pub mod rank;
pub mod reduce;
pub mod rows;
pub mod samplers;
pub mod softmax;
pub mod top_k;
pub mod training;

pub use elementwise::{Op, check_grads};
pub use gradients::{Backward, Both, Derivative, Gradient, Share, Wanted};
pub use operand::{Operand, Placed, Target};
pub use {gsddmm::Kind, softmax::Over, training::Logits};
