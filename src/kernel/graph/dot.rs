//! gsddmm's dot product. Four edges go at once, to overlap their chains of additions and share the
//! shuffles that sum their lanes.

use super::edge_blocks::{BLOCK_EDGES, Block, for_each_block};
use super::edge_pieces::write_pieces;
use super::{Features, LHS, OUT, Operand, PREFETCH_DISTANCE, RHS, Rows, Target};
use crate::kernel::arch::{Cache, HAS_SIMD, Isa, dispatch};
use crate::kernel::dense::Line;
use crate::kernel::lanes::Lanes;
use crate::kernel::long_sum::{CHAIN, LongSum};
use crate::kernel::op::Product;
use crate::kernel::unroll::{rolled_step, unroll};
use crate::kernel::vector::Vector;
use crate::kernel::{Op, checked_by_ops};
use crate::view::Axes;
use crate::{Backend, Graph, ViewMut};

/// From this many sums for each edge, a group is better made of them than of edges.
const MANY_SUMS: usize = 16;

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
    // The left operand is the one to prefetch, so it should be the one that jumps about.
    let swaps = steps == [0, 1] || (HAS_SIMD && steps == [1, 1] && rhs.on == Target::Src);
    if swaps {
        views.swap(LHS, RHS);
        features.swap_operands(LHS, RHS);
        steps.swap(LHS, RHS);
    }
    if HAS_SIMD && steps == [1, 1] && features.run().len > 1 && features.run().strides[OUT] == 1 {
        // SAFETY: the features are those of these views, before a summed axis of `len` neighbours.
        if dispatch!(backend, |simd| unsafe { by_pieces(simd, graph, &views, &features, len) }) {
            return;
        }
    }
    let prefetches = views[LHS].1 == Target::Src && if swaps { rhs } else { lhs }.outgrows_caches();
    let sum = Sum { len, steps, adds: false, prefetches };
    let backend =
        if matches!(steps, [1, 0 | 1]) { backend.for_width::<T>(len) } else { Backend::SCALAR };
    if HAS_SIMD && steps == [1, 1] {
        let sum = Sum { prefetches: false, ..sum };
        // SAFETY: the features are those of these views, before a summed axis of `len` neighbours.
        if unsafe { edge_by_edge(backend, graph, &views, &features, sum) } {
            return;
        }
    }
    for_each_block(graph, &views, |block| {
        for offsets in features.elements() {
            let block = block.shifted(offsets);
            // SAFETY: each operand row now starts a summed axis with these steps and at least
            // `len` elements, and each output row is one element of `out`.
            dispatch!(backend, |simd| unsafe { dot_block(simd, &block, sum) });
        }
    });
}

/// Several short sums for each edge go side by side in the lanes. Returns false, having done
/// nothing, if they are too long for that.
///
/// # Safety
/// `features` must have been planned from `views`, with `terms` neighbours at each offset.
#[inline(never)]
unsafe fn by_pieces<T: Lanes, S: Isa>(
    simd: S,
    graph: &Graph,
    views: &[(Rows<T>, Target); 3],
    features: &Features,
    terms: usize,
) -> bool {
    // SAFETY: the caller's contract, and the terms fit a register.
    unsafe {
        match terms {
            2 if const { Vector::<T, S>::LANES >= 8 } => {
                write_pieces::<T, S, Product, 2>(simd, graph, Op::Mul, views, features)
            }
            3 if const { Vector::<T, S>::LANES >= 8 } => {
                write_pieces::<T, S, Product, 3>(simd, graph, Op::Mul, views, features)
            }
            4 if const { Vector::<T, S>::LANES >= 16 } => {
                write_pieces::<T, S, Product, 4>(simd, graph, Op::Mul, views, features)
            }
            _ => return false,
        }
    }
    true
}

/// Takes an edge's sums together, while its rows are in cache. Returns false, having done nothing,
/// if they are too few to pay for a call, or the rows have gaps.
///
/// # Safety
/// `features` must have been planned from `views`, with the terms of `sum` at each offset, and
/// those must be neighbours.
#[inline(never)]
unsafe fn edge_by_edge<T: Lanes>(
    backend: Backend,
    graph: &Graph,
    views: &[(Rows<T>, Target); 3],
    features: &Features,
    sum: Sum,
) -> bool {
    let is_packed = |side| features.packed_len(side, sum.len).is_some_and(|len| len >> 31 == 0);
    let Some(count @ MANY_SUMS..) = features.packed_len(OUT, 1) else { return false };
    if !is_packed(LHS) || !is_packed(RHS) {
        return false;
    }
    let (mut elements, mut starts) = (features.elements(), [[0; BLOCK_EDGES]; 2]);
    for first in (0..count).step_by(BLOCK_EDGES) {
        let len = BLOCK_EDGES.min(count - first);
        for (at, offsets) in (0..BLOCK_EDGES).zip(&mut elements) {
            (starts[LHS][at], starts[RHS][at]) = (offsets[LHS] as u32, offsets[RHS] as u32);
        }
        for_each_block(graph, views, |block| {
            for edge in 0..block.len {
                // SAFETY: the first `len` starts are those of sums within the edge's rows, and as
                // many results follow `first`.
                unsafe {
                    let [lhs, rhs, out] = block.edge(edge);
                    let sums = Block::within([lhs, rhs, out.add(first)], &starts, len);
                    dispatch!(backend, |simd| dot_block(simd, &sums, sum));
                }
            }
        });
    }
    true
}

/// The length and stride of the summed axis, and the feature axes before it.
fn split_summed<T>(operand: Operand<'_, T>) -> (usize, isize, Axes<'_>) {
    let features = operand.view.layout().axes().split_first();
    features.and_then(|(_, _, features)| features.split_last()).unwrap_or((1, 0, Axes::NONE))
}

/// What each edge sums: `len` elements of each operand that are `steps` apart.
#[derive(Clone, Copy)]
pub(super) struct Sum {
    pub len: usize,
    pub steps: [isize; 2],
    /// To what the output holds.
    pub adds: bool,
    /// The rows of the left operand.
    pub prefetches: bool,
}

/// Writes each edge's dot product to its output row.
///
/// # Safety
/// Each operand row must start the elements of `sum`. With SIMD, the steps must be `[1, 1]` or
/// `[1, 0]`.
#[inline(always)]
pub(super) unsafe fn dot_block<T: Lanes, S: Isa>(simd: S, block: &Block<T>, sum: Sum) {
    let lanes = Vector::<T, S>::LANES;
    // SAFETY: the caller's contract.
    unsafe {
        match sum.len {
            len if len > CHAIN * lanes => long_dots(simd, block, sum),
            _ if const { S::IS_SCALAR } => dot_groups::<T, S, false, ANY>(simd, block, sum),
            _ if sum.steps[RHS] == 0 => dot_groups::<T, S, true, ANY>(simd, block, sum),
            len if (1..lanes).contains(&len) => dot_groups::<T, S, false, 0>(simd, block, sum),
            len if len == lanes => dot_groups::<T, S, false, 1>(simd, block, sum),
            len if len == 2 * lanes => dot_groups::<T, S, false, 2>(simd, block, sum),
            _ => dot_groups::<T, S, false, ANY>(simd, block, sum),
        }
    }
}

/// # Safety
/// As for [`dot_block`].
#[inline(never)]
unsafe fn long_dots<T: Lanes, S: Isa>(simd: S, block: &Block<T>, sum: Sum) {
    simd.enter(
        #[inline(always)]
        // SAFETY: the whole registers end at `whole`, and the other terms are read one by one.
        move || unsafe {
            let lanes = Vector::<T, S>::LANES;
            let whole = sum.len / lanes * lanes;
            for edge in 0..block.len {
                let [lhs, rhs, out] = block.edge(edge);
                let (lhs, rhs) = (Line::new(lhs, sum.steps[LHS]), Line::new(rhs, sum.steps[RHS]));
                let mut sums = LongSum::new(simd);
                for at in (0..whole / lanes).map(|register| register * lanes) {
                    let factor = match rhs.step {
                        0 => Vector::splat(simd, *rhs.first),
                        _ => Vector::load(simd, rhs.at(at)),
                    };
                    sums.add(Vector::load(simd, lhs.at(at)) * factor);
                }
                let rest =
                    (whole..sum.len).fold(T::ZERO, |rest, at| rest + *lhs.at(at) * *rhs.at(at));
                let dot = sums.value().sum() + rest;
                *out = if sum.adds { *out + dot } else { dot };
            }
        },
    );
}

const ANY: usize = usize::MAX;

/// # Safety
/// As for [`dot_block`]. `SCALED` is for the steps `[1, 0]`. Unless `K` is [`ANY`], the terms must
/// fill exactly `K` registers, or with 0, part of one.
#[inline(never)]
unsafe fn dot_groups<T: Lanes, S: Isa, const SCALED: bool, const K: usize>(
    simd: S,
    block: &Block<T>,
    sum: Sum,
) {
    simd.enter(
        #[inline(always)]
        // SAFETY: the caller's contract.
        move || unsafe {
            let lanes = Vector::<T, S>::LANES;
            let whole = if K == ANY { sum.len / lanes * lanes } else { K * lanes };
            let dots = Dots::<T, S, SCALED> {
                simd,
                block: *block,
                sum: Sum { steps: if S::IS_SCALAR { sum.steps } else { [1, 1] }, ..sum },
                whole,
                step: if K == ANY { rolled_step::<T, S>() } else { lanes },
                has_tail: K == 0 || (K == ANY && whole < sum.len),
                tail: Vector::<T, S>::prefix(simd, sum.len - whole),
            };
            let done = if const { HAS_SIMD } { dots.write::<4>(0) } else { 0 };
            dots.write::<1>(done);
        },
    );
}

struct Dots<T, S: Isa, const SCALED: bool> {
    simd: S,
    block: Block<T>,
    sum: Sum,
    /// Where the whole registers end, and the rest of the terms.
    whole: usize,
    step: usize,
    has_tail: bool,
    tail: S::Prefix,
}

impl<T: Lanes, S: Isa, const SCALED: bool> Dots<T, S, SCALED> {
    /// Takes groups of `G` edges, 4 or 1, from `first` on, and returns where they end.
    ///
    /// # Safety
    /// As for [`dot_groups`].
    #[inline(always)]
    unsafe fn write<const G: usize>(&self, mut first: usize) -> usize {
        let out = self.block.rows[OUT];
        let (rows, indices) = out.indexed();
        let writes_in_a_row = G > 1 && !self.sum.adds && indices.0.is_null() && rows.stride == 1;
        while first + G <= self.block.len {
            // SAFETY: the caller's contract, and the group lies within the block.
            unsafe {
                if !S::IS_SCALAR
                    && self.sum.prefetches
                    && first + PREFETCH_DISTANCE + G <= self.block.len
                {
                    for edge in first..first + G {
                        self.block.rows[LHS].prefetch(
                            self.simd,
                            edge + PREFETCH_DISTANCE,
                            self.sum.len,
                            Cache::Second,
                        );
                    }
                }
                let sums = self.lane_sums::<G>(first);
                let dots = Vector::sum_each([sums[0], sums[1 % G], sums[2 % G], sums[3 % G]]);
                if writes_in_a_row {
                    rows.first.add(first).cast::<[T; 4]>().write(dots);
                } else {
                    unroll!(for edge in 0..G {
                        let to = out.at(first + edge);
                        *to = if self.sum.adds { *to + dots[edge % 4] } else { dots[edge % 4] };
                    });
                }
            }
            first += G;
        }
        first
    }

    /// # Safety
    /// As for [`dot_groups`], and `G` edges must start at `first`.
    #[inline(always)]
    unsafe fn lane_sums<const G: usize>(&self, first: usize) -> [Vector<T, S>; G] {
        let Self { simd, sum: Sum { len, steps, .. }, whole, tail, .. } = *self;
        let (mut lhs, mut rhs) = ([core::ptr::null_mut(); G], [core::ptr::null_mut(); G]);
        let (mut sums, mut at) = ([Vector::zero(simd); G], 0);
        // SAFETY: the whole registers end at `whole`, and `tail` covers the rest of `len`.
        unsafe {
            unroll!(for edge in 0..G {
                lhs[edge] = self.block.rows[LHS].at(first + edge);
                rhs[edge] = self.block.rows[RHS].at(first + edge);
            });
            if self.has_tail {
                unroll!(for edge in 0..G {
                    let factor = if SCALED {
                        // An infinite factor times the zeros beyond the tail would be NaN.
                        Vector::splat(simd, *rhs[edge]).first_lanes_or(len - whole, T::ZERO)
                    } else {
                        Vector::load_prefix(simd, tail, rhs[edge].add(whole))
                    };
                    let terms = Vector::load_prefix(simd, tail, lhs[edge].add(whole));
                    sums[edge] = terms.mul_add(factor, sums[edge]);
                });
            }
            while at < whole {
                unroll!(for edge in 0..G {
                    let factor = if SCALED {
                        Vector::splat(simd, *rhs[edge])
                    } else {
                        Vector::load(simd, rhs[edge].offset(at as isize * steps[RHS]))
                    };
                    let terms = Vector::load(simd, lhs[edge].offset(at as isize * steps[LHS]));
                    sums[edge] = terms.mul_add(factor, sums[edge]);
                });
                at += self.step;
            }
        }
        sums
    }
}
