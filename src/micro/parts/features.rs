//! The feature axes of gspmm and gsddmm, and the ways to cut them into tiles of whole registers.

use super::Walk;

/// The operands of a walk over the features.
pub const LHS: usize = 0;
pub const RHS: usize = 1;
pub const OUT: usize = 2;
pub const ARG: usize = 3;
pub type Features = Walk<4, FEATURE_AXES>;
/// All but the first, which spares a microcontroller the stack for one loop.
pub const FEATURE_AXES: usize = crate::MAX_AXES - 1;

/// How many edges ahead their rows are prefetched.
pub const PREFETCH_DISTANCE: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// Contiguous runs of vector∘vector.
    Paired,
    /// Contiguous runs of vector∘scalar.
    Scaled,
    /// Short runs, gathered into registers by permutes.
    Swizzles,
    /// One element in each row, so that the lanes go across edges.
    Scalars,
}
