//! The outer loops of gsddmm: blocks of edges, and the runs or swizzles of their features.

use super::edges::{EdgeViews, for_each_block};
use crate::micro::gsddmm::{Terms, Writer, dot_block, map_strided, run_loop};
use crate::micro::parts::{
    AnyOp, BLOCK_EDGES, Combine, Cut, EdgeBlock, Features, Isa, LHS, Lanes, Line, Multiplied, OUT,
    Pairing, RHS, Vector, for_each_batch, over_edges, parts_of,
};
use crate::micro::{Core, ScalarCore, dispatch};
use crate::plan::{DotPlan, EdgeMapPlan, Machine, ShapeMismatch, turned};
use crate::spec::{Op, Operand, Target};
use crate::target::HAS_ROOM;
use crate::{Backend, Graph, ViewMut};

/// `out[e] = op(lhs, rhs)` for each edge of a whole graph.
#[cfg_attr(target_os = "none", inline(always))]
#[cfg_attr(not(target_os = "none"), inline(never))]
pub fn map<T: Lanes>(
    backend: Backend,
    graph: &Graph,
    op: Op,
    operands: [Operand<T>; 2],
    out: &mut ViewMut<T>,
) -> Result<(), ShapeMismatch> {
    let (features, placed) = (&mut Features::new(), operands.map(Operand::placed));
    let machine = Machine::of::<T>(backend);
    if let Some(plan) = EdgeMapPlan::new(machine, graph, op, placed, out.layout(), features)? {
        let [lhs, rhs] = turned(operands, plan.is_swapped);
        let views = &[lhs.rows(), rhs.rows(), (out.rows(), Target::Edge)];
        let work = EdgeWork { graph, views, features };
        // SAFETY: the plan found a row in these views for every node or edge, and gave the features.
        dispatch!(plan.backend, |simd| unsafe { work.by_runs(simd, plan.op, plan.cut) });
    }
    Ok(())
}

/// `out[e] = lhs · rhs` over the last axis, for each edge of a whole graph.
#[cfg_attr(target_os = "none", inline(always))]
#[cfg_attr(not(target_os = "none"), inline(never))]
pub fn dot<T: Lanes>(
    backend: Backend,
    graph: &Graph,
    operands: [Operand<T>; 2],
    out: &mut ViewMut<T>,
) -> Result<(), ShapeMismatch> {
    let (features, placed) = (&mut Features::new(), operands.map(Operand::placed));
    let plan = DotPlan::new(Machine::of::<T>(backend), graph, placed, out.layout(), features)?;
    let Some(plan @ DotPlan { terms, .. }) = plan else { return Ok(()) };
    if HAS_ROOM && terms.len == 1 {
        return map(backend, graph, Op::Mul, operands, out);
    }
    // Without terms, the plan has not looked for the operands' rows, so no index may lead to them.
    let ([lhs, rhs], nowhere) = (turned(operands, plan.is_swapped), (Line::NONE, Target::Edge));
    let [lhs, rhs] = if terms.len > 0 { [lhs.rows(), rhs.rows()] } else { [nowhere; 2] };
    let work = EdgeWork { graph, views: &[lhs, rhs, (out.rows(), Target::Edge)], features };
    // SAFETY: each offset of the features starts `terms` in these views, which are neighbours where
    // the plan says so, and is one element of `out`.
    unsafe {
        match plan.sums_of_edge {
            _ if HAS_ROOM
                && plan.suits_swizzles
                && dispatch!(backend, |simd| work.short_dots(simd, terms)) => {}
            _ if !HAS_ROOM => {
                work.for_each_run(true, |block| dot_block(pulp::Scalar, block, &terms))
            }
            Some(count) => work.edge_by_edge(plan.backend, terms, count),
            None => for_each_block(graph, work.views, |block| {
                for offsets in work.features.elements() {
                    dispatch!(plan.backend, |simd| dot_block(
                        simd,
                        &block.shifted(offsets),
                        &terms
                    ));
                }
            }),
        }
    }
    Ok(())
}

/// It is *valid* if `views` have a row for every node or edge of `graph`, the last is writable, and
/// `features` were planned from them.
#[derive(Clone, Copy)]
struct EdgeWork<'a, T> {
    graph: &'a Graph<'a>,
    views: &'a EdgeViews<T>,
    features: &'a Features,
}

impl<T: Lanes> EdgeWork<'_, T> {
    /// # Safety
    /// - The work is valid, and `cut` was chosen for it and for `S`.
    #[inline(always)]
    unsafe fn by_runs<S: Isa>(self, simd: S, op: Op, cut: Cut) {
        // SAFETY: the rows start at a run whose strides suit the loop, and one term fits a register.
        unsafe {
            if const { !HAS_ROOM } {
                return self.without_lanes(op);
            }
            match run_loop::<T, S>(cut, op) {
                Some(run_loop) => for_each_block(self.graph, self.views, |block| {
                    for offsets in self.features.run_starts() {
                        run_loop(simd, op, &block.shifted(offsets), self.features.run().len);
                    }
                }),
                None if op == Op::Mul && const { !S::IS_SCALAR } => {
                    self.by_swizzles::<S, Multiplied, 1>(simd, op)
                }
                None => self.by_swizzles::<S, AnyOp, 1>(simd, op),
            }
        }
    }

    /// # Safety
    /// - The work is valid.
    #[inline(always)]
    unsafe fn without_lanes(self, op: Op) {
        let run = self.features.run();
        let [lhs_step, rhs_step, out_step, _] = run.strides;
        let pairing = Pairing::of(op, [lhs_step, rhs_step]).filter(|_| out_step == 1);
        // No closure, so that a constant `op` links only its own loop.
        let pair_loop = match pairing {
            Some(pairing) => ScalarCore.pair_loop(pairing).map(|loops| loops.row),
            None => None,
        };
        // SAFETY: the rows start a run, and a core's loop was chosen for its strides.
        self.for_each_run(false, |block| unsafe {
            match pair_loop {
                Some(row_loop) => over_edges(row_loop, block, run.len),
                None => map_strided(op, block, run),
            }
        });
    }

    /// Calls `visit` with each block, from the start of every run, or with `elements` from every
    /// element. It divides where a cursor would count, and so takes less stack.
    #[inline(always)]
    fn for_each_run(self, elements: bool, mut visit: impl FnMut(&EdgeBlock<T>)) {
        let run = self.features.run();
        for offsets in self.features.nth_runs() {
            for at in 0..if elements { run.len } else { 1 } {
                let (offsets, [lhs, rhs, out]) = (run.advance(offsets, at as isize), self.views);
                let shifted = |&(rows, on): &(Line<T>, Target), operand: usize| {
                    (rows.shifted(offsets[operand]), on)
                };
                for_each_block(
                    self.graph,
                    &[shifted(lhs, LHS), shifted(rhs, RHS), shifted(out, OUT)],
                    &mut visit,
                );
            }
        }
    }

    /// # Safety
    /// - The work is valid.
    /// - Each offset of an operand starts `TERMS` neighbours, which fit a register.
    #[inline(always)]
    unsafe fn by_swizzles<S: Isa, C: Combine<T>, const TERMS: usize>(self, simd: S, op: Op) {
        let Self { graph, views, features } = self;
        let writer = Writer::<T, S, C, TERMS> { simd, op, types: core::marker::PhantomData };
        for_each_batch::<T, S>(simd, features, TERMS, |swizzles| {
            // SAFETY: the swizzles were planned from the features of these views.
            for_each_block(graph, views, |block| unsafe { writer.write_block(block, swizzles) });
        });
    }

    /// Returns false, having done nothing, if the sums are too long to go side by side in the lanes.
    ///
    /// # Safety
    /// - The work is valid, and each offset of an operand starts `terms` neighbours.
    #[inline(never)]
    unsafe fn short_dots<S: Isa>(self, simd: S, terms: Terms) -> bool {
        debug_assert!(terms.steps == [1, 1]);
        let write = match terms.len {
            2 if const { Vector::<T, S>::LANES >= 8 } => Self::by_swizzles::<S, Multiplied, 2>,
            3 if const { Vector::<T, S>::LANES >= 8 } => Self::by_swizzles::<S, Multiplied, 3>,
            4 if const { Vector::<T, S>::LANES >= 16 } => Self::by_swizzles::<S, Multiplied, 4>,
            _ => return false,
        };
        // SAFETY: the terms fit a register.
        unsafe { write(self, simd, Op::Mul) };
        true
    }

    /// # Safety
    /// - The work is valid, and its `count` results for each edge are neighbours.
    /// - Each offset of an operand is below 2³¹, and starts `terms` neighbours.
    #[inline(never)]
    unsafe fn edge_by_edge(self, backend: Backend, terms: Terms, count: usize) {
        debug_assert!(terms.steps == [1, 1] && self.features.packed_len(OUT, 1) == Some(count));
        let (mut elements, mut starts) = (self.features.elements(), [[0; BLOCK_EDGES]; 2]);
        let terms = Terms { prefetches: false, ..terms };
        for part in parts_of(0..count, BLOCK_EDGES) {
            for (at, offsets) in (0..BLOCK_EDGES).zip(&mut elements) {
                (starts[LHS][at], starts[RHS][at]) = (offsets[LHS] as u32, offsets[RHS] as u32);
            }
            // SAFETY: the part's starts are those of sums within each edge's rows, and as many
            // results follow its first.
            for_each_block(self.graph, self.views, |block| unsafe {
                for [lhs, rhs, out] in (0..block.len).map(|edge| block.edge(edge)) {
                    let rows = [lhs, rhs, out.add(part.start)];
                    let sums = EdgeBlock::within(rows, &starts, part.len());
                    dispatch!(backend, |simd| dot_block(simd, &sums, &terms));
                }
            });
        }
    }
}
