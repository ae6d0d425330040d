//! The loops of a gspmm. `micro::gspmm` has the overview.

use core::ops::Range;

use super::edges::{choose_cut, plan_features};
use super::{Machine, Planned, require};
use crate::micro::parts::{CHAIN, Cut, Features, MOST_AHEAD, rows_before_hub};
use crate::spec::{Op, Placed, Target};
use crate::target::{CACHE_LINE, HAS_CACHES};
use crate::view::Layout;
use crate::{Backend, Graph, Reduce};

/// Rows that take all their tiles before the next rows start, while their indices are in cache.
pub const BLOCK_ROWS: usize = 32;

/// Features beyond this many bytes are unlikely to stay in any cache.
const MEMORY_FROM_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GspmmPlan {
    /// Of the operands as they now stand.
    pub op: Op,
    /// Whether the operands have changed places.
    pub is_swapped: bool,
    pub backend: Backend,
    pub cut: Cut,
    /// Positions below this one prefetch.
    pub prefetch_end: usize,
    /// How many rows take all their tiles in turn, if there are several.
    pub block_rows: usize,
}

impl GspmmPlan {
    /// Plans `features` for operands on sources or edges.
    #[inline(always)]
    pub fn new(
        machine: Machine,
        graph: &Graph,
        (mut op, reduce): (Op, Reduce),
        [lhs, rhs]: [Placed; 2],
        (out, arg): (&Layout, Option<&Layout>),
        features: &mut Features,
    ) -> Planned<Self> {
        if out.is_empty() {
            return Ok(None);
        }
        require(lhs.0 != Target::Dst && rhs.0 != Target::Dst)?;
        require(arg.is_none_or(|arg| arg.shape().iter().eq(out.shape())))?;
        let views = [lhs, rhs, (Target::Dst, out), (Target::Dst, arg.unwrap_or(out))];
        let is_swapped =
            plan_features(graph, &mut op, &views[..3 + usize::from(arg.is_some())], features)?;
        let (on, first) = if is_swapped { rhs } else { lhs };

        // To gather scalars costs as much as a loop that only adds, and short rows leave lanes idle.
        let is_gathered = on == Target::Src || graph.edge_ids().is_some();
        let suits_scalars = lhs.1.stride(0) == 1
            && rhs.1.stride(0) == 1
            && graph.has_mean_degree(8)
            && !(op == Op::Copy && reduce.sums() && is_gathered);
        let (backend, cut) = choose_cut(machine, features, suits_scalars, true);
        let (prefetch_end, block_rows) =
            lookahead(machine, graph, [first.len(), features.run().len]);
        Ok(Some(Self { op, is_swapped, backend, cut, prefetch_end, block_rows }))
    }

    /// For rows of `width` neighbours, with at most one weight for each edge.
    #[inline(always)]
    pub fn of_rows(machine: Machine, op: Op, width: usize) -> Self {
        let backend = machine.for_width(width).backend;
        Self {
            op,
            is_swapped: false,
            backend,
            cut: Cut::Scaled,
            prefetch_end: 0,
            block_rows: BLOCK_ROWS,
        }
    }
}

/// A plan's `prefetch_end` and `block_rows`, for an operand of `len` elements in runs of `width`.
#[inline(always)]
pub fn lookahead(machine: Machine, graph: &Graph, [len, width]: [usize; 2]) -> (usize, usize) {
    let ahead = graph.num_edges().saturating_sub(MOST_AHEAD);
    // Memory serves neighbouring lines best when they are asked for together.
    let is_in_memory = HAS_CACHES && len > machine.elements_in(MEMORY_FROM_BYTES);
    // A core looks far enough ahead by itself if an edge takes only one line from a cache.
    let is_wide = is_in_memory || width > machine.elements_in(CACHE_LINE);
    let prefetch_end = if is_wide && machine.outgrows_caches(len) { ahead } else { 0 };
    (prefetch_end, if is_in_memory { 1 } else { BLOCK_ROWS })
}

/// Up to `most` rows at a time. A hub, whose sum is longer than a chain, comes alone and says so.
pub fn row_blocks(
    graph: &Graph,
    has_hubs: bool,
    most: usize,
) -> impl Iterator<Item = (Range<usize>, bool)> {
    let (mut end, mut hub) = (0, 0);
    core::iter::from_fn(move || {
        let (start, rows) = (end, graph.num_dst());
        if hub <= start {
            let later = graph.indptr().get(start..).unwrap_or(&[]);
            hub = if has_hubs { start + rows_before_hub(later, CHAIN) } else { rows };
        }
        end += most.min(hub - start).max(1);
        (start < rows).then_some((start..end, hub == start))
    })
}
