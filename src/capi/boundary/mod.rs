//! What turns C's arguments into Rust's, and errors into statuses.

#[macro_use]
mod argument;
mod claims;
mod enums;
#[macro_use]
mod export;
mod grids;
mod handle;
mod matrix;
mod rows;
mod status;
mod view;

pub use argument::{Argument, Seeded, optional};
pub use claims::{Claims, Span, Unit, claim_array, claim_bytes, peek, peek_one, slice, slice_mut};
pub use enums::{
    flag, kl_activation, kl_function, kl_grad_mode, kl_indexing, kl_logic, kl_loops, kl_nan_rank,
    kl_op, kl_rank_method, kl_reduce, kl_stack, kl_target,
};
pub use grids::Grids;
pub use handle::RawGraph;
pub use matrix::{RawBytes, RawBytesMut, RawMatrix, RawSums, RawSumsMut, count_rows};
pub use rows::{RawRows, RawRowsMut, Written};
pub use status::{Detail, RawDetail, Refusal, Status, status_text};
#[cfg(test)]
pub use view::RawView;
pub use view::{FixedNdim, In, Out, RawShape, Unbound};
