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

/// The most that [`edges_ahead`] gives.
pub const MOST_AHEAD: usize = 64;

/// How many edges ahead rows of `len` elements are prefetched. It takes so many bytes on their way to keep
/// memory busy, and more would push each other out of the first cache.
#[inline(always)]
pub fn edges_ahead<T>(len: usize) -> usize {
    ((8 << 10) / (len * size_of::<T>()).max(1)).clamp(16, MOST_AHEAD)
}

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
