//! A graph's edges as the loops take them: by rows, or in blocks.

use core::mem::MaybeUninit;
use core::ops::Range;

use crate::micro::gspmm::Aggregation;
use crate::micro::parts::{
    BLOCK_EDGES, EdgeBlock, Edges, Gathered, Indices, Line, MOST_EDGES, Precision, parts_of,
};
use crate::spec::{Op, Operand, Target};
use crate::target::HAS_SIMD;
use crate::{Graph, Reduce, ViewMut};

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

impl<P: Precision> Aggregation<P> {
    /// Of operands on the sources or the edges of `graph`. It keeps no winners, and does not prefetch.
    #[inline(always)]
    pub(super) fn over(
        graph: &Graph,
        (op, reduce): (Op, Reduce),
        (lhs, lhs_on): (Line<P::Load>, Target),
        (rhs, rhs_on): (Line<P::Sum>, Target),
        (out, finish): (Line<P::Store>, P),
    ) -> Self {
        let edge_ids = Indices::of(graph.edge_ids());
        let indices =
            |on| if on == Target::Src { Indices::of(Some(graph.sources())) } else { edge_ids };
        let (lhs, rhs) = (
            Gathered { rows: lhs, indices: indices(lhs_on) },
            Gathered { rows: rhs, indices: indices(rhs_on) },
        );
        let indptr = graph.indptr().as_ptr();
        Self {
            op,
            reduce,
            indptr,
            edge_ids,
            lhs,
            rhs,
            out,
            arg: Line::NONE,
            prefetch_end: 0,
            finish,
        }
    }
}

/// Calls `visit` with blocks of up to `LEN` that cover the edges at `positions` once. With `first_row`,
/// the blocks have destinations.
///
/// # Safety
/// - `positions` are edges of the graph, which start within any `first_row` or at its end.
#[inline(never)]
pub unsafe fn for_each_edges<const LEN: usize>(
    graph: &Graph,
    positions: Range<usize>,
    first_row: Option<usize>,
    visit: &mut dyn FnMut(&Edges),
) {
    const { assert!(LEN <= MOST_EDGES) };
    let buffer = &mut Destinations::<LEN>::uninit();
    let (sources, ids) = (graph.sources().as_ptr(), Indices::of(graph.edge_ids()));
    let (mut row, destinations) = (first_row, buffer.as_mut_ptr().cast::<u32>());
    for Range { start, end } in parts_of(positions, LEN) {
        if let Some(row) = &mut row {
            // SAFETY: the buffer holds a block and a burst, and no part is empty.
            unsafe { expand(graph.indptr(), row, start..end, destinations) };
        }
        visit(&Edges { len: end - start, start, sources, destinations, ids });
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
    let positions = graph.positions(0..graph.num_dst());
    let visit_rows = &mut |edges: &Edges| {
        visit(&EdgeBlock {
            len: edges.len,
            rows: [edges.rows(views[0]), edges.rows(views[1]), edges.rows(views[2])],
        });
    };
    // SAFETY: the edges start with the first row.
    unsafe { for_each_edges::<BLOCK_EDGES>(graph, positions, first_row, visit_rows) };
}

#[repr(C)]
struct WithSlack<const LEN: usize>([u32; LEN], [u32; BURST - 1]);
type Destinations<const LEN: usize> = MaybeUninit<WithSlack<LEN>>;

/// Writes the destination of each edge at `positions`, and moves `row` on to the last of them.
///
/// # Safety
/// - They start within `row`, or at its end.
/// - `to` is writable for those edges, which are at least one, and for `BURST - 1` more.
#[inline(always)]
unsafe fn expand(indptr: &[u32], row: &mut usize, positions: Range<usize>, to: *mut u32) {
    let at = |position: usize| to.wrapping_sub(positions.start).wrapping_add(position);
    let (mut next, last) = (to, at(positions.end));
    for &end in indptr.get(*row + 1..).unwrap_or(&[]) {
        debug_assert!(end as usize >= positions.start);
        let end = at((end as usize).min(positions.end));
        loop {
            // SAFETY: `next` is before `last`, as the loops stop there.
            unsafe { next.cast::<[u32; BURST]>().write([*row as u32; BURST]) };
            next = next.wrapping_add(BURST);
            if next >= end {
                break;
            }
        }
        if end == last {
            return;
        }
        (next, *row) = (end, *row + 1);
    }
}
