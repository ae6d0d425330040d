//! The naive scalar definition of each operator: one result at a time, by its full index.
//!
//! Each function takes what its fast twin takes, less the backend and any scratch, and refuses
//! what it refuses. They share no planner and no loop with the kernels, so tests and firmware
//! self-checks can compare against them. An in-place operator is defined by its twin.
//! They are slow, and not covered by the no-panic proof.

mod activations;
mod attention;
mod elements;
mod elementwise;
mod gcn_norm;
mod gemv;
mod gradients;
mod gsddmm;
mod gspmm;
mod layer_norm;
mod matmul;
mod meshgrid;
mod neighbours;
mod random;
mod ranges;
mod rank;
mod reduce;
mod rows;
mod samplers;
mod softmax;
mod top_k;
mod training;

pub use activations::*;
pub use attention::*;
pub use elementwise::*;
pub use gcn_norm::*;
pub use gemv::*;
pub use gradients::*;
pub use gsddmm::*;
pub use gspmm::*;
pub use layer_norm::*;
pub use matmul::*;
pub use meshgrid::*;
pub use neighbours::*;
pub use random::*;
pub use ranges::*;
pub use rank::*;
pub use reduce::*;
pub use rows::*;
pub use samplers::*;
pub use softmax::*;
pub use top_k::*;
pub use training::*;
