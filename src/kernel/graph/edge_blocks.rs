//! Hands out a graph's edges in flat blocks, so that per-edge loops never branch on row ends.

use core::ops::Range;

use super::{Rows, Target};
use crate::Graph;
use crate::kernel::arch::{CACHE_LINE, Cache, HAS_SIMD, Isa};
use crate::kernel::indices::Indices;
use crate::kernel::long_sum::parts_of;

pub const BLOCK_EDGES: usize = if HAS_SIMD { 256 } else { 16 };

/// The edges that share each load of a plan.
pub const GROUP: usize = if HAS_SIMD { 4 } else { 1 };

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

    #[inline(always)]
    pub fn shifted(self, offset: isize) -> Self {
        Self { rows: self.rows.shifted(offset), ..self }
    }

    /// # Safety
    /// `edge` must be below the block's length.
    #[inline(always)]
    pub unsafe fn at(self, edge: usize) -> *mut T {
        // SAFETY: `indices` has an entry for each edge of the block.
        self.rows.at(unsafe { *self.indices.add(edge) } as usize)
    }

    /// Asks for the first `len` elements of an edge's row.
    ///
    /// # Safety
    /// As for [`at`](Self::at).
    #[inline(always)]
    pub unsafe fn prefetch(self, simd: impl Isa, edge: usize, len: usize, into: Cache) {
        // SAFETY: the caller's contract.
        let (row, mut at) = (unsafe { self.at(edge) }, 0);
        while at < len {
            simd.prefetch(row.wrapping_add(at).cast(), into);
            at += CACHE_LINE / size_of::<T>();
        }
    }
}

/// Up to [`BLOCK_EDGES`] edges, and their rows in the left operand, the right one and the output.
#[derive(Clone, Copy)]
pub struct Block<T> {
    pub len: usize,
    pub rows: [EdgeRows<T>; 3],
}

impl<T: Copy> Block<T> {
    /// Parts of one edge's rows, as if each were an edge. The first `len` of `starts` say where they
    /// lie in the operands, and must outlive the block. In the output they are neighbours.
    #[inline(always)]
    pub fn within(
        [lhs, rhs, out]: [*mut T; 3],
        starts: &[[u32; BLOCK_EDGES]; 2],
        len: usize,
    ) -> Self {
        let parts = |first, starts: &[u32]| EdgeRows {
            rows: Rows { first, stride: 1 },
            indices: starts.as_ptr(),
        };
        Self { len, rows: [parts(lhs, &starts[0]), parts(rhs, &starts[1]), parts(out, &COUNTING)] }
    }

    /// # Safety
    /// `edge` must be below the length.
    #[inline(always)]
    pub unsafe fn edge(&self, edge: usize) -> [*mut T; 3] {
        // SAFETY: the caller's contract.
        unsafe { [self.rows[0].at(edge), self.rows[1].at(edge), self.rows[2].at(edge)] }
    }

    /// The rows of the edges from `first` on. Past the end, the last edge repeats.
    ///
    /// # Safety
    /// `first` must be below the length.
    #[inline(always)]
    pub unsafe fn group(&self, first: usize) -> [[*mut T; 3]; GROUP] {
        let mut group = [[core::ptr::null_mut(); 3]; GROUP];
        for (index, rows) in group.iter_mut().enumerate() {
            let edge = if index == 0 { first } else { (first + index).min(self.len - 1) };
            // SAFETY: the edge is below the length.
            *rows = unsafe { self.edge(edge) };
        }
        group
    }

    /// The block with each row starting at the offset for its view.
    #[inline(always)]
    pub fn shifted<const N: usize>(mut self, offsets: [isize; N]) -> Self {
        for (edge_rows, offset) in self.rows.iter_mut().zip(offsets) {
            *edge_rows = edge_rows.shifted(offset);
        }
        self
    }
}

/// Up to [`BLOCK_EDGES`] edges that are stored in a row.
pub struct Edges {
    pub len: usize,
    start: usize,
    sources: *const u32,
    destinations: *const u32,
    ids: Indices,
}

impl Edges {
    /// `on` may be `Dst` only if destinations were asked for, and `Src` only if the graph has any.
    #[inline(always)]
    pub fn rows<T: Copy>(&self, (rows, on): (Rows<T>, Target)) -> EdgeRows<T> {
        match on {
            Target::Src => EdgeRows { rows, indices: self.sources.wrapping_add(self.start) },
            Target::Dst => EdgeRows { rows, indices: self.destinations },
            Target::Edge if self.ids.0.is_null() => EdgeRows {
                rows: Rows { first: rows.at(self.start), ..rows },
                indices: COUNTING.as_ptr(),
            },
            Target::Edge => EdgeRows { rows, indices: self.ids.0.wrapping_add(self.start) },
        }
    }

    /// The destination and the id of an edge.
    ///
    /// # Safety
    /// `edge` must be below `len`, and destinations must have been asked for.
    #[inline(always)]
    pub unsafe fn destination_and_id(&self, edge: usize) -> (usize, u32) {
        // SAFETY: the caller's contract.
        unsafe { (*self.destinations.add(edge) as usize, self.ids.at(self.start + edge) as u32) }
    }
}

/// Calls `visit` with blocks that cover the edges at `positions` once. With `first_row`, which no
/// row of theirs may precede, the blocks have destinations.
#[inline(never)]
pub fn for_each_edges(
    graph: &Graph,
    positions: Range<usize>,
    first_row: Option<usize>,
    visit: &mut dyn FnMut(&Edges),
) {
    let mut destinations =
        Destinations { row: first_row.unwrap_or(0), buffer: [0; BLOCK_EDGES + BURST - 1] };
    let (sources, ids) = (graph.sources().as_ptr(), Indices::edge_ids(graph));
    for Range { start, end } in parts_of(positions, BLOCK_EDGES) {
        let len = end - start;
        if first_row.is_some() {
            destinations.expand(graph.indptr(), start, len);
        }
        visit(&Edges { len, start, sources, destinations: destinations.buffer.as_ptr(), ids });
    }
}

/// As [`for_each_edges`] over a whole graph, with their rows in three views.
#[inline(always)]
pub fn for_each_block<T: Copy>(
    graph: &Graph,
    views: &[(Rows<T>, Target); 3],
    mut visit: impl FnMut(&Block<T>),
) {
    let first_row = views.iter().any(|&(_, on)| on == Target::Dst).then_some(0);
    for_each_edges(graph, 0..graph.num_edges(), first_row, &mut |edges| {
        visit(&Block { len: edges.len, rows: views.map(|view| edges.rows(view)) });
    });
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
