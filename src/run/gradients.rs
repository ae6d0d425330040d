//! Adds up a gradient, by blocks of edges. Where many shares meet in one element, long sums take
//! them.

use core::ops::Range;

use super::edges::for_each_edges;
use crate::micro::elementwise::Panel;
use crate::micro::gradients::{GRAD, OTHER, OWN, Shares, UPSTREAM, WINNERS, Winnings};
use crate::micro::parts::*;
use crate::micro::{Core, ScalarCore, dispatch, on_core};
use crate::plan::{EdgeMapPlan, GradientPlan, Machine, ShapeMismatch};
use crate::spec::{Derivative, Gradient, Op, Operand, Share, Target};
use crate::target::HAS_ROOM;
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
    let (features, [upstream, other, own]) = (&mut Walk::new(), job.inputs);
    if HAS_ROOM && MAY_SUM && add_to_sources(backend, graph, job, grad)? {
        return Ok(());
    }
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
    if HAS_ROOM && plan.follows_winners {
        // SAFETY: the plan is that of these views.
        unsafe { follow_winners(graph, features, views[GRAD], views[UPSTREAM].0, winners) };
        return Ok(());
    }
    let with_destinations =
        !matches!(job.share, Share::Whole) || views.iter().any(|&(_, on)| on == Target::Dst);
    let scatter = Scatter { plan, graph, features, views, winners, indptr };

    let (mut row, rows) = (0, graph.num_dst());
    while row < rows {
        let may_have_hubs = MAY_SUM && (job.on == Target::Dst || plan.most_edges == 0);
        let hub = if may_have_hubs { graph.first_hub(row..rows, plan.most_edges) } else { rows };
        let first_row = with_destinations.then_some(row);
        for_each_edges::<MOST_EDGES>(graph, graph.positions(row..hub), first_row, &mut |edges| {
            for offsets in scatter.features.nth_runs() {
                // SAFETY: these are edges of the graph, and the offsets start a run of the walk.
                unsafe { scatter.add(edges, &offsets, scatter.features.run().len, None) };
            }
        });
        let together = if job.on == Target::Dst { usize::MAX } else { 1 };
        for positions in parts_of(graph.positions(hub..hub + 1), together).filter(|_| MAY_SUM) {
            // SAFETY: these are edges of that row.
            unsafe { scatter.add_long(hub, positions) };
        }
        row = hub + 1;
    }
    Ok(())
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

/// # Safety
/// - The lines have a row for each destination, or each of what `grad` is on, which is writable.
/// - `features` were planned from their views.
#[inline(always)]
unsafe fn follow_winners<T: Lanes>(
    graph: &Graph,
    features: &Walk<5>,
    (grad, on): (Line<T>, Target),
    upstream: Line<T>,
    winners: Line<u32>,
) {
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
    let Share::Winner(view) = job.share else { return Err(ShapeMismatch) };
    let placed =
        &[(job.on, grad.layout()), upstream.placed(), upstream.placed(), upstream.placed()];
    let (features, kind) = (&mut Walk::new(), (job.derivative, Some(view.layout())));
    if GradientPlan::new(Machine::of::<T>(backend), graph, kind, placed, job.features, features)?
        .is_some()
    {
        let winners = Operand { on: Target::Dst, view }.rows().0;
        // SAFETY: the plan is that of these views.
        unsafe {
            follow_winners(graph, features, (grad.rows(), job.on), upstream.rows().0, winners)
        };
    }
    Ok(())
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
    features: &'a Walk<5>,
    views: [(Line<T>, Target); 4],
    winners: Line<u32>,
    indptr: *const u32,
}

impl<T: Lanes> Scatter<'_, T> {
    /// Adds the shares of `len` elements from `offsets` on to the gradient, or else to `long_sums`.
    ///
    /// # Safety
    /// - `edges` are those of the graph, with destinations if a view or a share needs them.
    /// - The elements lie within a run of the walk.
    /// - Any long sums are one for each result.
    #[inline(never)]
    unsafe fn add(
        &self,
        edges: &Edges,
        offsets: &[isize; 5],
        len: usize,
        long_sums: Option<&mut LongSums<T>>,
    ) {
        debug_assert!(len <= self.features.run().len);
        let Self { plan: GradientPlan { mut form, far, backend, .. }, views, indptr, .. } = *self;
        let rows = |view: usize| edges.rows(views[view]).shifted(offsets[view]);
        let mut rows = [rows(GRAD), rows(UPSTREAM), rows(OTHER), rows(OWN)];
        if let Some(long_sums) = long_sums {
            let parts = Line::new(long_sums.parts().as_mut_ptr(), 0);
            (rows[GRAD], form.steps[GRAD]) =
                (edges.rows((parts, Target::Edge)), (form.steps[GRAD] != 0).into());
        }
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
    unsafe fn add_long(&self, row: usize, positions: Range<usize>) {
        debug_assert!(self.graph.positions(row..row + 1).contains(&positions.start));
        let Self { plan, graph, features, views: [(grad, on), ..], .. } = *self;
        let (run, long_sums) = (features.run(), &mut LongSums::<T>::new());
        let is_summed = run.strides[GRAD] == 0;
        let most_elements =
            if is_summed { CHAIN * Machine::of::<T>(plan.backend).lanes() } else { MOST_LONG_SUMS };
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
                for part in parts_of(positions.clone(), plan.chain) {
                    for_each_edges::<MOST_EDGES>(graph, part, Some(row), &mut |edges| {
                        for offsets in (0..).map_while(|index| features.nth_run(Some(false), index))
                        {
                            let offsets = Axis { len: 1, strides: first }.advance(offsets, 1);
                            // SAFETY: the two kinds of loop together start a run of the walk.
                            unsafe { self.add(edges, &offsets, elements.len(), Some(long_sums)) };
                            long_sums.carry();
                        }
                    });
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
    }
}
