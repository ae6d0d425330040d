//! Adds up a gradient, by blocks of edges. Where many shares meet in one element, long sums take
//! them.

use core::ops::Range;

use super::edges::for_each_edges;
use crate::micro::elementwise::Panel;
use crate::micro::gradients::{
    GRAD, GradientWalk, OTHER, OWN, Shares, UPSTREAM, WINNERS, Winnings,
};
use crate::micro::parts::{
    Axis, CHAIN, EdgeBlock, EdgeRows, Edges, Features, Gathered, Indices, LHS, Lanes, Line,
    LongSums, MOST_EDGES, MOST_LONG_SUMS, OUT, Walk, parts_of, rows_before_hub,
};
use crate::micro::{Core, ScalarCore, dispatch, on_core};
use crate::plan::{EdgeMapPlan, GradientPlan, Machine, ShapeMismatch, require};
use crate::spec::{Derivative, Gradient, Op, Operand, Share, Target};
use crate::target::{HAS_ROOM, HAS_VFP};
use crate::view::Layout;
use crate::{Backend, Graph, Reduce, ViewMut};

/// Without `MAY_SUM`, the gradient lies on sources or edges and has the shape of the features, so
/// that no sum can be carried. That leaves out the code for it.
#[inline(never)]
pub fn add<T: Lanes, const MAY_SUM: bool>(
    backend: Backend,
    graph: &Graph,
    job: &Gradient<T>,
    grad: &mut ViewMut<T>,
) -> Result<(), ShapeMismatch> {
    if HAS_ROOM && MAY_SUM && add_to_sources(backend, graph, job, grad)? {
        return Ok(());
    }
    Scatter::with(backend, graph, job, grad, |scatter| {
        let GradientPlan { follows_winners, most_edges, .. } = scatter.plan;
        if HAS_ROOM && follows_winners {
            // SAFETY: the plan follows winners only for a copy that has them.
            return unsafe { scatter.follow_winners() };
        }
        let with_destinations = !matches!(job.share, Share::Whole)
            || scatter.views.iter().any(|&(_, on)| on == Target::Dst);
        let (mut row, rows) = (0, graph.num_dst());
        while row < rows {
            let may_have_hubs = MAY_SUM && (job.on == Target::Dst || most_edges == 0);
            let later = graph.indptr().get(row..).unwrap_or(&[]);
            let hub = if may_have_hubs { row + rows_before_hub(later, most_edges) } else { rows };
            let first_row = with_destinations.then_some(row);
            // SAFETY: these are the edges from that row on, with destinations if they are needed.
            unsafe { scatter.add_plainly(graph.positions(row..hub), first_row) };
            let together = if job.on == Target::Dst { usize::MAX } else { 1 };
            for positions in parts_of(graph.positions(hub..hub + 1), together).filter(|_| MAY_SUM) {
                // SAFETY: these are edges of that row.
                unsafe { scatter.add_long(hub, positions) };
            }
            row = hub + 1;
        }
    })
}

/// Takes a gradient on sources as the transpose of a forward sum, if it is one. Returns whether it has.
#[inline(always)]
fn add_to_sources<T: Lanes>(
    backend: Backend,
    graph: &Graph,
    job: &Gradient<T>,
    grad: &mut ViewMut<T>,
) -> Result<bool, ShapeMismatch> {
    let [upstream, other, _] = job.inputs;
    let (rows, weights) = match (job.on, job.derivative, upstream.on, other.on) {
        (Target::Src, Derivative::One, Target::Dst, _) => (upstream, None),
        (Target::Src, Derivative::Other, Target::Dst, Target::Edge) => (upstream, Some(other)),
        (Target::Src, Derivative::Other, Target::Edge, Target::Dst) => (other, Some(upstream)),
        _ => return Ok(false),
    };
    let is_whole = |layout: &Layout| layout.features() == job.features;
    if job.share.winners().is_some() || !is_whole(grad.layout()) || !is_whole(rows.view.layout()) {
        return Ok(false);
    }
    let reduce = if matches!(job.share, Share::Mean) { Reduce::Mean } else { Reduce::Sum };
    Ok(graph.num_edges() > 0
        && super::gspmm::add_transposed(backend, graph, (rows, reduce), weights, grad)?)
}

/// Writes the gradient of rows that were reduced in segments, which are the nodes of `graph`.
#[inline(always)]
pub fn of_segments<T: Lanes>(
    backend: Backend,
    graph: &Graph,
    job: &Gradient<T>,
    grad: &mut ViewMut<T>,
) -> Result<(), ShapeMismatch> {
    let (upstream, is_mean) = (job.inputs[0], matches!(job.share, Share::Mean));
    if job.share.winners().is_none() && spread(backend, graph, upstream, is_mean, grad)? {
        return Ok(());
    }
    super::elementwise::fill(backend, T::ZERO, grad);
    if HAS_ROOM {
        return add::<T, false>(backend, graph, job, grad);
    }
    // With little room, every other gradient has been spread.
    require(job.share.winners().is_some())?;
    // SAFETY: a segment's rows are copied from its edges, and there are winners.
    Scatter::with(backend, graph, job, grad, |scatter| unsafe { scatter.follow_winners() })
}

/// Writes the gradient, rather than adding to zeros, if a forward loop can do that faster. Returns
/// whether it has.
#[inline(always)]
pub fn write<T: Lanes>(
    backend: Backend,
    graph: &Graph,
    job: &Gradient<T>,
    grad: &mut ViewMut<T>,
) -> Result<bool, ShapeMismatch> {
    let [upstream, other, _] = job.inputs;
    if !HAS_ROOM {
        return Ok(false);
    }
    if grad.layout().features() != job.features {
        // The gradient of one weight for each run of the last axis.
        let is_whole = |operand: Operand<T>| operand.view.layout().features() == job.features;
        let is_dot = matches!(
            (job.on, job.derivative, job.share),
            (Target::Edge, Derivative::Other, Share::Whole)
        ) && grad.layout().features().split_last()
            == job.features.split_last().map(|(_, others)| (&1, others))
            && is_whole(upstream)
            && is_whole(other);
        if is_dot {
            super::gsddmm::dot(backend, graph, [other, upstream], grad)?;
        }
        return Ok(is_dot);
    }
    let (op, operands) = match (job.on, upstream.on, job.derivative, job.share) {
        (Target::Edge, Target::Dst, Derivative::One, Share::Whole | Share::Mean) => {
            return spread(backend, graph, upstream, matches!(job.share, Share::Mean), grad);
        }
        (Target::Dst, Target::Edge, Derivative::One, Share::Whole) => (Op::Copy, [upstream; 2]),
        (Target::Dst, Target::Edge, Derivative::Other, Share::Whole) if other.on != Target::Dst => {
            (Op::Mul, [other, upstream])
        }
        _ => return Ok(false),
    };
    super::gspmm::reduce(backend, graph, op, operands, Reduce::Sum, grad, None).map(|()| true)
}

/// Repeats each node's row for all its edges, if their rows are in order. With room, it leaves few edges
/// and awkward strides to the loops over blocks of edges.
#[inline(never)]
fn spread<T: Lanes>(
    backend: Backend,
    graph: &Graph,
    upstream: Operand<T>,
    is_mean: bool,
    grad: &mut ViewMut<T>,
) -> Result<bool, ShapeMismatch> {
    let (features, placed) = (&mut Features::new(), [upstream.placed(); 2]);
    let machine = Machine::of::<T>(backend);
    if EdgeMapPlan::new(machine, graph, Op::Copy, placed, grad.layout(), features)?.is_none() {
        return Ok(true);
    }
    let ((from, _), to, Axis { len, strides }) = (upstream.rows(), grad.rows(), *features.run());
    let adjoins = if len == 1 { to.step == 1 } else { strides[LHS] == 1 && strides[OUT] == 1 };
    let pays = !HAS_ROOM || (adjoins && features.is_single_run() && graph.has_mean_degree(4));
    if !pays || graph.edge_ids().is_some() {
        return Ok(false);
    }
    for offsets in features.nth_runs() {
        let (from, to) = (from.shifted(offsets[LHS]), to.shifted(offsets[OUT]));
        for (row, edges) in graph.row_ranges().enumerate().filter(|(_, edges)| !edges.is_empty()) {
            let mut share = if is_mean { T::ONE / T::from_count(edges.len()) } else { T::ONE };
            let panel = &Panel {
                origins: [to.at(edges.start), from.at(row), &raw mut share],
                run: Axis { len, strides: [strides[OUT], strides[LHS], 0] },
                rows: Axis { len: edges.len(), strides: [to.step, 0, 0] },
            };
            // SAFETY: the plan found these rows. With room they are neighbours, as are single elements.
            unsafe {
                if HAS_ROOM && len == 1 {
                    let shares = core::slice::from_raw_parts_mut(to.at(edges.start), edges.len());
                    shares.fill(*from.at(row) * share);
                } else if HAS_ROOM || is_mean {
                    on_core!(backend, |core| core.map(Op::Mul, panel));
                } else {
                    ScalarCore.map(Op::Copy, panel);
                }
            }
        }
    }
    Ok(true)
}

/// One gradient, as addresses. Each view has a row for every node or edge of the graph.
struct Scatter<'a, T> {
    plan: GradientPlan,
    graph: &'a Graph<'a>,
    features: &'a GradientWalk,
    views: [(Line<T>, Target); 4],
    winners: Line<u32>,
    indptr: *const u32,
}

impl<T: Lanes> Scatter<'_, T> {
    /// Plans the gradient, and calls `visit` unless there is nothing to add.
    #[inline(always)]
    fn with(
        backend: Backend,
        graph: &Graph,
        job: &Gradient<T>,
        grad: &mut ViewMut<T>,
        visit: impl FnOnce(&mut Scatter<T>),
    ) -> Result<(), ShapeMismatch> {
        let (features, [upstream, other, own]) = (&mut Walk::new(), job.inputs);
        let placed = &[(job.on, grad.layout()), upstream.placed(), other.placed(), own.placed()];
        let (machine, kind) = (Machine::of::<T>(backend), (job.derivative, job.share.winners()));
        let plan = GradientPlan::new(machine, graph, kind, placed, job.features, features)?;
        let Some(plan) = plan else { return Ok(()) };
        let mut views = [(grad.rows(), job.on); 4];
        for (view, input) in views[UPSTREAM..].iter_mut().zip(&job.inputs).take(plan.inputs) {
            *view = input.rows();
        }
        let (winners, indptr) = match job.share {
            Share::Whole => (Line::NONE, core::ptr::null()),
            Share::Mean => (Line::NONE, graph.indptr().as_ptr()),
            Share::Winner(view) => (Operand { on: Target::Dst, view }.rows().0, core::ptr::null()),
        };
        visit(&mut Scatter { plan, graph, features, views, winners, indptr });
        Ok(())
    }

    /// # Safety
    /// - The gradient is that of a copy from sources or edges to destinations, which have winners.
    #[inline(always)]
    unsafe fn follow_winners(&self) {
        let Self { graph, features, views: [(grad, on), (upstream, _), ..], winners, .. } = *self;
        let edge_ids = graph.edge_ids();
        let indices = Indices::of(if on == Target::Src { Some(graph.sources()) } else { edge_ids });
        for offsets in features.nth_runs() {
            let winnings = Winnings {
                indptr: graph.indptr(),
                edge_ids,
                grad: Gathered { rows: grad.shifted(offsets[GRAD]), indices },
                upstream: upstream.shifted(offsets[UPSTREAM]),
                winners: winners.shifted(offsets[WINNERS]),
            };
            // SAFETY: each row now starts a run.
            unsafe { winnings.add(features.run()) };
        }
    }

    /// # Safety
    /// - `positions` are edges of the graph. If a view or a share needs their destinations, they start in
    ///   `first_row`.
    #[inline(never)]
    unsafe fn add_plainly(&self, positions: Range<usize>, first_row: Option<usize>) {
        let Self { graph, features, .. } = *self;
        let len = features.run().len;
        // SAFETY: the offsets start a run of the walk.
        unsafe {
            if HAS_ROOM {
                return for_each_edges::<MOST_EDGES>(graph, positions, first_row, &mut |edges| {
                    features.run_starts().for_each(|offsets| self.add(edges, &offsets, len));
                });
            }
            // Without a cache, nothing is gained by finishing a block's rows, and to find a run divides.
            for offsets in features.nth_runs() {
                let add = &mut |edges: &Edges| self.add(edges, &offsets, len);
                for_each_edges::<MOST_EDGES>(graph, positions.clone(), first_row, add);
            }
        }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn rows(&self, edges: &Edges, offsets: &[isize; 5], view: usize) -> EdgeRows<T> {
        edges.rows(self.views[view % 4]).shifted(offsets[view % 4])
    }

    /// Adds the shares of `len` elements from `offsets` on to the gradient.
    ///
    /// # Safety
    /// - `edges` are those of the graph, with destinations if a view or a share needs them.
    /// - The elements lie within a run of the walk.
    #[inline(never)]
    unsafe fn add(&self, edges: &Edges, offsets: &[isize; 5], len: usize) {
        debug_assert!(len <= self.features.run().len);
        let (GradientPlan { form, far, backend, .. }, indptr) = (self.plan, self.indptr);
        let rows = |view| self.rows(edges, offsets, view);
        if HAS_VFP
            && indptr.is_null()
            && let Some((pairing, [lhs, rhs])) = form.pairing()
            && let Some(pair_loop) = ScalarCore.pair_loop(pairing)
        {
            let block = &EdgeBlock { len: edges.len, rows: [rows(lhs), rows(rhs), rows(GRAD)] };
            // SAFETY: each view has a row for these edges, and the loop was chosen for their steps.
            return unsafe { (pair_loop.edges)(block, len) };
        }
        let rows = [rows(GRAD), rows(UPSTREAM), rows(OTHER), rows(OWN)];
        let winners = edges.rows((self.winners, Target::Dst)).shifted(offsets[WINNERS]);
        // SAFETY: each view has a row for these edges, and the plan gives SIMD the steps that it
        // needs.
        dispatch!(backend, |simd| unsafe {
            Shares { form, len, rows, winners, indptr, far }.add(simd, edges)
        });
    }

    /// Takes edges of `row` that all add to one row of the gradient.
    ///
    /// # Safety
    /// - `positions` are edges of `row`, at least one.
    #[inline(never)]
    unsafe fn add_long(&mut self, row: usize, positions: Range<usize>) {
        debug_assert!(self.graph.positions(row..row + 1).contains(&positions.start));
        let Self {
            plan: GradientPlan { backend, chain, .. },
            graph,
            features,
            views: [(grad, on), ..],
            ..
        } = *self;
        let (run, long_sums) = (features.run(), &mut LongSums::<T>::new());
        let is_summed = run.strides[GRAD] == 0;
        let most_elements =
            if is_summed { CHAIN * Machine::of::<T>(backend).lanes() } else { MOST_LONG_SUMS };
        // For now the long sums stand in for the gradient. A copy of `self` would cost stack.
        self.plan.form.steps[GRAD] = (!is_summed).into();
        let own_row = match (on, graph.edges_at(row, positions.clone()).next()) {
            (Target::Src, Some(edge)) => edge.src as usize,
            (Target::Edge, Some(edge)) => edge.id as usize,
            _ => row,
        };
        for kept in (0..).map_while(|index| features.nth_run(Some(true), index)) {
            for elements in parts_of(0..run.len, most_elements) {
                let first = run.advance(kept, elements.start as isize);
                if !is_summed || elements.start == 0 {
                    long_sums.restart(if is_summed { 1 } else { elements.len() });
                }
                for part in parts_of(positions.clone(), chain) {
                    let add_edges = &mut |edges: &Edges| {
                        for offsets in (0..).map_while(|index| features.nth_run(Some(false), index))
                        {
                            let mut offsets = Axis { len: 1, strides: first }.advance(offsets, 1);
                            let parts = Line::new(long_sums.parts().as_mut_ptr(), 0);
                            (self.views[GRAD], offsets[GRAD]) = ((parts, Target::Edge), 0);
                            // SAFETY: the two kinds of loop together start a run of the walk, and there
                            // is a long sum for each of its results.
                            unsafe { self.add(edges, &offsets, elements.len()) };
                            long_sums.carry();
                        }
                    };
                    // SAFETY: the part lies within the row.
                    unsafe { for_each_edges::<MOST_EDGES>(graph, part, Some(row), add_edges) };
                }
                if is_summed && elements.end < run.len {
                    continue;
                }
                let results = Line::new(grad.shifted(first[GRAD]).at(own_row), run.strides[GRAD]);
                for (at, &total) in long_sums.totals().iter().enumerate() {
                    // SAFETY: these are the elements of the gradient that the sums stood for.
                    unsafe { *results.at(at) = *results.at(at) + total };
                }
            }
        }
        (self.views[GRAD], self.plan.form.steps[GRAD]) = ((grad, on), run.strides[GRAD]);
    }
}
