//! gsddmm's dot product. Four edges go at once, to overlap their chains of additions and share the
//! shuffles that sum their lanes.

#![allow(clippy::needless_range_loop, reason = "the index names an edge in several arrays")]

use super::edge_blocks::{Block, for_each_block};
use super::{Features, LHS, OUT, Operand, RHS, Rows, Target};
use crate::kernel::arch::{HAS_SIMD, Isa, dispatch};
use crate::kernel::lanes::Lanes;
use crate::kernel::vector::Vector;
use crate::kernel::{Op, checked_by_ops};
use crate::view::Axes;
use crate::{Backend, Graph, ViewMut};

const GROUP: usize = 4;

/// `out[e] = lhs · rhs` over the last axis, for each edge of a whole graph.
pub fn dot_edges<T: Lanes>(
    backend: Backend,
    graph: &Graph,
    [lhs, rhs]: [Operand<T>; 2],
    out: &mut ViewMut<T>,
) {
    if out.is_empty() || !checked_by_ops(graph.check_whole().is_ok()) {
        return;
    }
    let Some((out_rows, out_axes)) = Rows::bind(out.origin(), out.layout(), Target::Edge, graph)
    else {
        return;
    };
    // With the output not empty, an operand is empty only in its last axis: each sum has no terms.
    let has_terms = !lhs.view.is_empty() && !rhs.view.is_empty();
    let bind = |operand: Operand<'_, T>| {
        if has_terms { operand.bind(graph).map(|(rows, _)| rows) } else { Some(Rows::NONE) }
    };
    let (Some(lhs_rows), Some(rhs_rows)) = (bind(lhs), bind(rhs)) else { return };
    let (lhs_len, lhs_step, lhs_axes) = split_summed(lhs);
    let (rhs_len, rhs_step, rhs_axes) = split_summed(rhs);
    let len = if has_terms { lhs_len.min(rhs_len) } else { 0 };

    if const { HAS_SIMD } && has_terms && lhs_len == 1 && rhs_len == 1 {
        return super::map_edges(backend, graph, Op::Mul, [lhs, rhs], out);
    }

    let out_axes = out_axes.split_last().map_or(Axes::NONE, |(_, _, outer)| outer);
    let mut features = Features::new();
    features.plan(out_axes.lens, &[lhs_axes, rhs_axes, out_axes, Axes::NONE]);
    let mut views = [(lhs_rows, lhs.on), (rhs_rows, rhs.on), (out_rows, Target::Edge)];
    let mut steps = [lhs_step, rhs_step];
    if steps == [0, 1] {
        views.swap(LHS, RHS);
        features.swap_operands(LHS, RHS);
        steps = [1, 0];
    }
    let backend =
        if matches!(steps, [1, 0 | 1]) { backend.for_width::<T>(len) } else { Backend::SCALAR };
    for_each_block(graph, &views, |block| {
        for offsets in features.elements() {
            let block = block.shifted(offsets);
            // SAFETY: each operand row now starts a summed axis with these steps and at least
            // `len` elements, and each output row is one element of `out`.
            dispatch!(backend, |simd| unsafe { dot_block(simd, &block, len, steps, false) });
        }
    });
}

/// The length and stride of the summed axis, and the feature axes before it.
fn split_summed<T>(operand: Operand<'_, T>) -> (usize, isize, Axes<'_>) {
    let features = operand.view.layout().axes().split_first();
    features.and_then(|(_, _, features)| features.split_last()).unwrap_or((1, 0, Axes::NONE))
}

/// Writes each edge's dot product to its output row, or `adds` it there.
///
/// # Safety
/// Each operand row must start `len` elements that are `steps` apart. With SIMD, the steps must be
/// `[1, 1]` or `[1, 0]`.
#[inline(always)]
pub(super) unsafe fn dot_block<T: Lanes, S: Isa>(
    simd: S,
    block: &Block<T>,
    len: usize,
    steps: [isize; 2],
    adds: bool,
) {
    // SAFETY: the caller's contract.
    unsafe {
        if const { !S::IS_SCALAR } && steps[RHS] == 0 {
            dot_groups::<T, S, true>(simd, block, len, steps, adds);
        } else {
            dot_groups::<T, S, false>(simd, block, len, steps, adds);
        }
    }
}

/// # Safety
/// As for [`dot_block`]. `SCALED` is for the steps `[1, 0]`.
#[inline(never)]
unsafe fn dot_groups<T: Lanes, S: Isa, const SCALED: bool>(
    simd: S,
    block: &Block<T>,
    len: usize,
    steps: [isize; 2],
    adds: bool,
) {
    simd.enter(
        #[inline(always)]
        // SAFETY: edges stay below the block's length. The whole registers end at `whole`, and
        // `tail` covers the rest of `len`.
        move || unsafe {
            let Block { len: edges, rows } = *block;
            let lanes = Vector::<T, S>::LANES;
            let [lhs_step, rhs_step] = if S::IS_SCALAR { steps } else { [1, 1] };
            let whole = len / lanes * lanes;
            let tail = Vector::<T, S>::prefix(simd, len - whole);
            // An infinite factor times the zeros beyond the tail would be NaN.
            let tail_order = Vector::<T, S>::order(|lane| usize::from(lane >= len - whole));
            let one_lane = Vector::<T, S>::prefix(simd, 1);

            let mut first = 0;
            while first < edges {
                // A short last group repeats its last edge.
                let group = [
                    first,
                    (first + 1).min(edges - 1),
                    (first + 2).min(edges - 1),
                    (first + 3).min(edges - 1),
                ];
                let (mut lhs, mut rhs) =
                    ([core::ptr::null_mut(); GROUP], [core::ptr::null_mut(); GROUP]);
                for edge in 0..GROUP {
                    (lhs[edge], rhs[edge]) = (rows[LHS].at(group[edge]), rows[RHS].at(group[edge]));
                }
                let mut sums = [Vector::zero(simd); GROUP];
                let mut at = 0;
                while at < whole {
                    for edge in 0..GROUP {
                        let factor = if SCALED {
                            Vector::splat(simd, *rhs[edge])
                        } else {
                            Vector::load(simd, rhs[edge].offset(at as isize * rhs_step))
                        };
                        sums[edge] = Vector::load(simd, lhs[edge].offset(at as isize * lhs_step))
                            .mul_add(factor, sums[edge]);
                    }
                    at += lanes;
                }
                if whole < len {
                    for edge in 0..GROUP {
                        let factor = if SCALED {
                            Vector::load_prefix(simd, one_lane, rhs[edge]).permute(tail_order)
                        } else {
                            Vector::load_prefix(simd, tail, rhs[edge].add(whole))
                        };
                        sums[edge] = Vector::load_prefix(simd, tail, lhs[edge].add(whole))
                            .mul_add(factor, sums[edge]);
                    }
                }
                let dots = Vector::sum_each(sums);
                for edge in 0..GROUP {
                    let out = rows[OUT].at(group[edge]);
                    if !adds {
                        *out = dots[edge];
                    } else if first + edge < edges {
                        *out = *out + dots[edge];
                    }
                }
                first += GROUP;
            }
        },
    );
}
