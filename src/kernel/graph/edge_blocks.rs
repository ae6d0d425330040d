//! Hands out a graph's edges in flat blocks, so that per-edge loops never branch on row ends.

use super::reducers::Indices;
use super::{Rows, Target};
use crate::Graph;
use crate::kernel::arch::HAS_SIMD;

const BLOCK_EDGES: usize = if HAS_SIMD { 256 } else { 16 };

/// A destination is written this many times at once, which covers most rows without a branch.
const BURST: usize = if HAS_SIMD { 8 } else { 1 };

static COUNTING: [u32; BLOCK_EDGES] = {
    let (mut numbers, mut next) = ([0; BLOCK_EDGES], 0);
    while next < BLOCK_EDGES {
        numbers[next] = next as u32;
        next += 1;
    }
    numbers
};

/// The row that each edge of a block has in one view.
#[derive(Clone, Copy)]
pub struct EdgeRows<T> {
    rows: Rows<T>,
    indices: *const u32,
}

impl<T: Copy> EdgeRows<T> {
    /// The rows and their indices, which are null if they just count up.
    #[inline(always)]
    pub fn indexed(self) -> (Rows<T>, Indices) {
        (
            self.rows,
            Indices(if self.indices == COUNTING.as_ptr() {
                core::ptr::null()
            } else {
                self.indices
            }),
        )
    }

    /// # Safety
    /// `edge` must be below the block's length.
    #[inline(always)]
    pub unsafe fn at(self, edge: usize) -> *mut T {
        // SAFETY: `indices` has an entry for each edge of the block.
        self.rows.at(unsafe { *self.indices.add(edge) } as usize)
    }
}

/// Up to [`BLOCK_EDGES`] edges, and their rows in the left operand, the right one and the output.
#[derive(Clone, Copy)]
pub struct Block<T> {
    pub len: usize,
    pub rows: [EdgeRows<T>; 3],
}

impl<T: Copy> Block<T> {
    /// The block with each row starting at the offset for its view.
    #[inline(always)]
    pub fn shifted<const N: usize>(mut self, offsets: [isize; N]) -> Self {
        for (edge_rows, offset) in self.rows.iter_mut().zip(offsets) {
            edge_rows.rows = edge_rows.rows.shifted(offset);
        }
        self
    }
}

/// Calls `visit` with blocks that cover each edge of a whole graph once.
pub fn for_each_block<T: Copy>(
    graph: &Graph,
    views: &[(Rows<T>, Target); 3],
    visit: &mut dyn FnMut(&Block<T>),
) {
    let mut destinations = Destinations { row: 0, buffer: [0; BLOCK_EDGES + BURST - 1] };
    let needs_destinations = views.iter().any(|&(_, on)| on == Target::Dst);
    for (number, sources) in graph.sources().chunks(BLOCK_EDGES).enumerate() {
        let (start, len) = (number * BLOCK_EDGES, sources.len());
        if needs_destinations {
            destinations.expand(graph.indptr(), start, len);
        }
        let rows = views.map(|(rows, on)| match (on, graph.edge_ids()) {
            (Target::Src, _) => EdgeRows { rows, indices: sources.as_ptr() },
            (Target::Dst, _) => EdgeRows { rows, indices: destinations.buffer.as_ptr() },
            (Target::Edge, Some(ids)) => {
                EdgeRows { rows, indices: ids.as_ptr().wrapping_add(start) }
            }
            (Target::Edge, None) => EdgeRows {
                rows: Rows { first: rows.at(start), ..rows },
                indices: COUNTING.as_ptr(),
            },
        });
        visit(&Block { len, rows });
    }
}

/// The destination of each edge of the current block.
struct Destinations {
    /// No row before this one reaches into the next block.
    row: usize,
    buffer: [u32; BLOCK_EDGES + BURST - 1],
}

impl Destinations {
    fn expand(&mut self, indptr: &[u32], start: usize, len: usize) {
        let mut filled = 0;
        while let Some(&row_end) = indptr.get(self.row + 1) {
            let end = (row_end as usize - start).min(len);
            while let Some(burst) =
                self.buffer.get_mut(filled..).and_then(<[u32]>::first_chunk_mut::<BURST>)
            {
                *burst = [self.row as u32; BURST];
                filled += BURST;
                if filled >= end {
                    break;
                }
            }
            if end == len {
                return;
            }
            (filled, self.row) = (end, self.row + 1);
        }
    }
}
