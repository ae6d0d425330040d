//! The inner loops, each written once for every element type and instruction set.
//!
//! The entry points in [`Kernels`] are safe functions. They take every bound from the views and
//! graphs themselves, so a check missing from `ops` could give a wrong number but no wild access.

mod arch;
mod compiled;
pub(crate) mod dense;
mod exp;
mod graph;
mod groups;
mod indices;
mod lanes;
mod long_sum;
mod op;
pub(crate) mod random;
pub(crate) mod rank;
mod unroll;
mod vector;

pub(crate) use compiled::{Kernels, Sorts};
pub(crate) use graph::{Backward, Derivative, Operand, Reducer, Share, Target};
pub(crate) use groups::Over;
pub(crate) use op::Op;

/// Restates, for memory safety, a condition that `ops` has already checked.
#[inline(always)]
fn checked_by_ops(condition: bool) -> bool {
    debug_assert!(condition, "an operator passed its kernel a shape that it should have refused");
    condition
}
