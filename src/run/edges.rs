//! Hands out a graph's edges in blocks.

use core::ops::Range;

use crate::micro::parts::*;
use crate::spec::{Operand, Target};
use crate::target::HAS_SIMD;
use crate::{Graph, ViewMut};

/// A destination is written this many times at once, which covers most rows without a branch.
const BURST: usize = if HAS_SIMD { 8 } else { 1 };

/// The rows of the left operand, the right one and the output, and what each has a row for.
pub type EdgeViews<T> = [(Line<T>, Target); 3];

impl<T> Operand<'_, T> {
    #[inline(always)]
    pub(super) fn rows(self) -> (Line<T>, Target) {
        (Line::new(self.view.origin(), self.view.layout().stride(0)), self.on)
    }
}

impl<T> ViewMut<'_, T> {
    #[inline(always)]
    pub(super) fn rows(&mut self) -> Line<T> {
        Line::new(self.origin(), self.layout().stride(0))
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
    let (sources, ids) = (graph.sources().as_ptr(), Indices::of(graph.edge_ids()));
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
    views: &EdgeViews<T>,
    mut visit: impl FnMut(&EdgeBlock<T>),
) {
    let first_row = (views[0].1 == Target::Dst || views[1].1 == Target::Dst).then_some(0);
    for_each_edges(graph, 0..graph.num_edges(), first_row, &mut |edges| {
        visit(&EdgeBlock {
            len: edges.len,
            rows: [edges.rows(views[0]), edges.rows(views[1]), edges.rows(views[2])],
        });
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
