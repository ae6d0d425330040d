//! An index array that may be left out.

use crate::Graph;

/// An index per stored edge. Null stands for the positions themselves.
#[derive(Clone, Copy)]
pub struct Indices(pub *const u32);

impl Indices {
    pub const POSITIONS: Self = Self(core::ptr::null());

    pub fn edge_ids(graph: &Graph) -> Self {
        graph.edge_ids().map_or(Self::POSITIONS, |ids| Self(ids.as_ptr()))
    }

    /// # Safety
    /// `position` must be below the edge count.
    #[inline(always)]
    pub unsafe fn at(self, position: usize) -> usize {
        // SAFETY: the caller's contract.
        if self.0.is_null() { position } else { unsafe { *self.0.add(position) as usize } }
    }
}
