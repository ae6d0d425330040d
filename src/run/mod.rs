//! The drivers: each asks for a plan, adds the views' addresses, and calls microkernels.
//!
//! Their entry points are safe. The loops follow only what a plan has read from the views and graphs
//! themselves, so a rule missing from `spec` could give a wrong number but no wild access.

pub mod attention;
pub mod compact;
pub mod edges;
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
pub mod models;
pub mod neighbours;
pub mod random;
pub mod ranges;
pub mod rank;
pub mod reduce;
pub mod samplers;
pub mod softmax;
mod stage;
pub mod top_k;
pub mod training;
