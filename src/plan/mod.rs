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

pub use elementwise::MapPlan;
pub use gemv::{MatVecPlan, Sweep};
pub use gradients::GradientPlan;
pub use gsddmm::{DotPlan, EdgeMapPlan};
pub use gspmm::{BLOCK_ROWS, GspmmPlan, lookahead, row_blocks};
pub use layer_norm::plan_last_axis;
pub use machine::Machine;
pub use matmul::{MatMulPlan, most_depth};
pub use outcome::{Planned, ShapeMismatch, require};
pub use random::{plan_draws, takes_blocks};
pub use rank::LanePlan;
pub use reduce::{plan_lanes, plan_sum_except};
pub use softmax::{choose_lanes, plan_groups};
pub use walk::turned;
