//! The gradient of one operand of a gspmm or gsddmm. Each edge adds its share to that operand's row.
//!
//! Along an axis that the operand was broadcast over, the gradient's stride is 0, so the shares
//! land on one element and nothing is ever expanded.

use core::ops::Range;

use super::dot::{Sum, dot_block};
use super::edge_blocks::{Block, EdgeRows, Edges, for_each_edges};
use super::{Operand, PREFETCH_DISTANCE, PREFETCH_FROM_BYTES, Rows, Target};
use crate::kernel::arch::{Cache, HAS_SIMD, Isa, dispatch};
use crate::kernel::checked_by_ops;
use crate::kernel::dense::Line;
use crate::kernel::lanes::Lanes;
use crate::kernel::long_sum::{CHAIN, CHAINS, TALLY_LEN, Tally, parts_of};
use crate::kernel::unroll::rolled_step;
use crate::kernel::vector::Vector;
use crate::view::{Axes, Layout, Walk};
use crate::{Backend, Graph, View, ViewMut};

/// Of an edge's result, by the operand `own`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Derivative {
    One,
    MinusOne,
    Other,
    /// Of `own / other`.
    OfDividend,
    /// Of `other / own`.
    OfDivisor,
}

/// How much of the upstream gradient each edge gets.
#[derive(Clone, Copy)]
pub enum Share<'a> {
    Whole,
    /// Divided by the in-degree of its destination.
    Mean,
    /// Only the elements where its destination's row holds its id.
    Winner(&'a View<'a, u32>),
}

impl<'a> Share<'a> {
    pub fn winners(self) -> Option<&'a Layout> {
        if let Self::Winner(ids) = self { Some(ids.layout()) } else { None }
    }
}

pub struct Backward<'a, T> {
    pub derivative: Derivative,
    pub share: Share<'a>,
    /// The upstream gradient, the other operand, and this one. Where the derivative does not read
    /// an operand, any other may stand in.
    pub inputs: [Operand<'a, T>; 3],
    /// What the gradient has rows for.
    pub on: Target,
    /// The shape that the features of all views broadcast to.
    pub features: &'a [usize],
}

/// The operands of the feature walk.
const GRAD: usize = 0;
const UPSTREAM: usize = 1;
const OTHER: usize = 2;
const OWN: usize = 3;
const WINNERS: usize = 4;

/// What the inner loop branches on. The hot combinations get copies in which these are constants.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Form {
    derivative: Derivative,
    has_winners: bool,
    steps: [isize; 5],
}

/// One run of the features, for one block of edges.
#[derive(Clone, Copy)]
struct Run<T> {
    form: Form,
    len: usize,
    rows: [EdgeRows<T>; 4],
    winners: EdgeRows<u32>,
    /// Null unless shares are means.
    indptr: *const u32,
    /// `GRAD` or `OTHER`, if its rows are scattered over more than the caches hold.
    far: Option<usize>,
}

pub fn add_gradient<T: Lanes>(
    backend: Backend,
    graph: &Graph,
    job: &Backward<T>,
    grad: &mut ViewMut<T>,
) {
    let mut features = Walk::new();
    let Some((views, winners)) = plan(graph, job, grad, &mut features) else { return };
    let (len, has_winners) = (features.run().len, matches!(job.share, Share::Winner(_)));
    let form = Form { derivative: job.derivative, has_winners, steps: features.run().strides };
    let suits_lanes = form.steps.iter().all(|step| matches!(step, 0 | 1))
        && form.steps[WINNERS] == has_winners.into();
    let backend =
        if len > 1 && suits_lanes { backend.for_width::<T>(len) } else { Backend::SCALAR };
    let indptr =
        if matches!(job.share, Share::Mean) { graph.indptr().as_ptr() } else { core::ptr::null() };
    let with_destinations =
        !matches!(job.share, Share::Whole) || views.iter().any(|&(_, on)| on == Target::Dst);
    let is_far = |(rows, on): (Rows<T>, Target), step: isize| {
        let span = rows.stride.unsigned_abs().saturating_mul(graph.num_src());
        on == Target::Src && step == 1 && span > PREFETCH_FROM_BYTES / size_of::<T>()
    };
    let far = match HAS_SIMD {
        true if is_far(views[GRAD], form.steps[GRAD]) => Some(GRAD),
        true if is_far(views[OTHER], form.steps[OTHER]) => Some(OTHER),
        _ => None,
    };
    let scatter =
        Scatter { backend, graph, features: &features, views, winners, form, indptr, far };

    // An element gets an addition from each of its edges and repeated runs.
    let summed = if form.steps[GRAD] == 0 { len } else { 1 };
    let most = if summed > CHAINS { CHAINS } else { CHAIN };
    let is_long = summed > CHAIN * backend.lanes::<T>();
    let most_edges = if is_long { 0 } else { most / features.repeats().max(1) };
    let rows = graph.num_dst();
    let mut row = 0;
    while row < rows {
        let hub = match job.on {
            Target::Src | Target::Edge if most_edges > 0 => rows,
            _ => graph.first_hub(row..rows, most_edges),
        };
        let first_row = with_destinations.then_some(row);
        for_each_edges(graph, graph.positions(row..hub), first_row, &mut |edges| {
            for offsets in features.run_starts() {
                // SAFETY: the offsets start a run of the walk.
                unsafe { scatter.add(edges, &offsets, len, None) };
            }
        });
        let together = if job.on == Target::Dst { usize::MAX } else { 1 };
        for positions in parts_of(graph.positions(hub..hub + 1), together) {
            scatter.add_long(hub, positions, most);
        }
        row = hub + 1;
    }
}

/// One gradient, as addresses. Each view has a row for every node or edge of the graph.
struct Scatter<'a, T> {
    backend: Backend,
    graph: &'a Graph<'a>,
    features: &'a Walk<5>,
    views: Views<T>,
    winners: Rows<u32>,
    form: Form,
    indptr: *const u32,
    far: Option<usize>,
}

impl<T: Lanes> Scatter<'_, T> {
    /// Adds the shares of `len` elements from `offsets` on to the gradient, or else to `tally`.
    ///
    /// # Safety
    /// The elements must lie within a run of the walk, and a tally have a sum for each result.
    #[inline(never)]
    unsafe fn add(
        &self,
        edges: &Edges,
        offsets: &[isize; 5],
        len: usize,
        tally: Option<&mut Tally<T>>,
    ) {
        let Self { views, mut form, indptr, far, .. } = *self;
        let rows = |view: usize| edges.rows(views[view]).shifted(offsets[view]);
        let mut rows = [rows(GRAD), rows(UPSTREAM), rows(OTHER), rows(OWN)];
        if let Some(tally) = tally {
            let parts = Rows { first: tally.parts().as_mut_ptr(), stride: 0 };
            (rows[GRAD], form.steps[GRAD]) =
                (edges.rows((parts, Target::Edge)), (form.steps[GRAD] != 0).into());
        }
        let winners = edges.rows((self.winners, Target::Dst)).shifted(offsets[WINNERS]);
        // SAFETY: the caller's contract, and SIMD has the steps that it needs.
        dispatch!(self.backend, |simd| unsafe {
            Run { form, len, rows, winners, indptr, far }.add(simd, edges)
        });
    }

    /// Takes edges of `row` that all add to one row of the gradient, `most` between carries.
    #[inline(never)]
    fn add_long(&self, row: usize, positions: Range<usize>, most: usize) {
        let Self { graph, features, views: [(grad, on), ..], .. } = *self;
        let (run, tally) = (features.run(), &mut Tally::<T>::new());
        let is_summed = run.strides[GRAD] == 0;
        let most_elements = if is_summed { CHAIN * self.backend.lanes::<T>() } else { TALLY_LEN };
        let own_row = match (on, graph.edges_at(row, positions.clone()).next()) {
            (Target::Src, Some(edge)) => edge.src as usize,
            (Target::Edge, Some(edge)) => edge.id as usize,
            _ => row,
        };
        for kept in (0..).map_while(|index| features.nth_run(true, index)) {
            for elements in parts_of(0..run.len, most_elements) {
                let first = run.advance(kept, elements.start as isize);
                if !is_summed || elements.start == 0 {
                    tally.restart(if is_summed { 1 } else { elements.len() });
                }
                for part in parts_of(positions.clone(), most) {
                    for_each_edges(graph, part, Some(row), &mut |edges| {
                        for mut offsets in (0..).map_while(|index| features.nth_run(false, index)) {
                            offsets
                                .iter_mut()
                                .zip(first)
                                .for_each(|(offset, more)| *offset += more);
                            // SAFETY: the two kinds of loop together start a run of the walk.
                            unsafe { self.add(edges, &offsets, elements.len(), Some(tally)) };
                            tally.carry();
                        }
                    });
                }
                if is_summed && elements.end < run.len {
                    continue;
                }
                let results = Line::new(grad.shifted(first[GRAD]).at(own_row), run.strides[GRAD]);
                for (at, &total) in tally.totals().iter().enumerate() {
                    // SAFETY: these are the elements of the gradient that the tally stood for.
                    unsafe { *results.at(at) = *results.at(at) + total };
                }
            }
        }
    }
}

type Views<T> = [(Rows<T>, Target); 4];

/// Returns nothing if there is nothing to add.
#[inline(never)]
fn plan<T: Lanes>(
    graph: &Graph,
    job: &Backward<T>,
    grad: &mut ViewMut<T>,
    features: &mut Walk<5>,
) -> Option<(Views<T>, Rows<u32>)> {
    if graph.num_edges() == 0
        || job.features.contains(&0)
        || !checked_by_ops(graph.check_whole().is_ok())
    {
        return None;
    }
    let (rows, own_axes) = Rows::bind(grad.origin(), grad.layout(), job.on, graph)?;
    let (mut views, mut axes, mut winners) = ([(rows, job.on); 4], [Axes::NONE; 5], Rows::NONE);
    axes[GRAD] = own_axes;
    let read = match job.derivative {
        Derivative::One | Derivative::MinusOne => 1,
        Derivative::Other | Derivative::OfDividend => 2,
        Derivative::OfDivisor => 3,
    };
    for ((input, view), axes) in
        job.inputs.iter().zip(&mut views[UPSTREAM..]).zip(&mut axes[UPSTREAM..]).take(read)
    {
        (view.0, *axes) = input.bind(graph)?;
        view.1 = input.on;
    }
    if let Share::Winner(ids) = job.share {
        (winners, axes[WINNERS]) = Rows::bind(ids.origin(), ids.layout(), Target::Dst, graph)?;
    }
    features.plan(job.features, &axes);
    Some((views, winners))
}

const fn form(derivative: Derivative, steps: [isize; 5]) -> Form {
    Form { derivative, has_winners: steps[WINNERS] == 1, steps }
}

/// Of the sources of a copy-sum and a copy-max, of those of a weighted sum and its weights, and of
/// either side of a dot product.
const COPIED: Form = form(Derivative::One, [1, 1, 0, 0, 0]);
const WON: Form = form(Derivative::One, [1, 1, 0, 0, 1]);
const WEIGHTED: Form = form(Derivative::Other, [1, 1, 0, 0, 0]);
const WEIGHTS: Form = form(Derivative::Other, [0, 1, 1, 0, 0]);
const DOTTED: Form = form(Derivative::Other, [1, 0, 1, 0, 0]);

impl<T: Lanes> Run<T> {
    /// # Safety
    /// The rows must be those of `edges`, and each start `len` elements at its step. With SIMD,
    /// every step must be 0 or 1, and that of any winners 1.
    #[inline(always)]
    unsafe fn add<S: Isa>(&self, simd: S, edges: &Edges) {
        // SAFETY: the caller's contract.
        unsafe {
            match self.form {
                WEIGHTED => self.add_hot(simd, edges, || WEIGHTED),
                _ if const { S::IS_SCALAR } => self.add_as::<S, false>(simd, edges, || self.form),
                COPIED => self.add_hot(simd, edges, || COPIED),
                WON => self.add_hot(simd, edges, || WON),
                DOTTED => self.add_hot(simd, edges, || DOTTED),
                WEIGHTS if self.indptr.is_null() => {
                    let rows = [self.rows[OTHER], self.rows[UPSTREAM], self.rows[GRAD]];
                    let sum = Sum {
                        len: self.len,
                        steps: [1, 1],
                        adds: true,
                        prefetches: self.far == Some(OTHER),
                    };
                    dot_block(simd, &Block { len: edges.len, rows }, sum);
                }
                _ => self.add_as::<S, false>(simd, edges, || self.form),
            }
        }
    }

    /// Even a prefetch that is skipped slows narrow rows, so those in cache get a loop without it.
    ///
    /// # Safety
    /// As for [`add`](Self::add), and `form` must give this run's.
    #[inline(always)]
    unsafe fn add_hot<S: Isa>(&self, simd: S, edges: &Edges, form: impl Fn() -> Form) {
        // SAFETY: the caller's contract.
        unsafe {
            if const { !S::IS_SCALAR } && self.far.is_some() {
                self.add_as::<S, true>(simd, edges, form)
            } else {
                self.add_as::<S, false>(simd, edges, form)
            }
        }
    }

    /// # Safety
    /// As for [`add_hot`](Self::add_hot).
    #[inline(never)]
    unsafe fn add_as<S: Isa, const PREFETCHES: bool>(
        &self,
        simd: S,
        edges: &Edges,
        form: impl Fn() -> Form,
    ) {
        simd.enter(
            #[inline(always)]
            // SAFETY: the whole registers end at `whole`, and the rest of `len` follows.
            move || unsafe {
                let (Self { len, rows, winners, indptr, .. }, form) = (*self, form());
                let (lanes, step) = (Vector::<T, S>::LANES, rolled_step::<T, S>());
                let ahead = if self.far == Some(GRAD) { rows[GRAD] } else { rows[OTHER] };
                let whole = len / lanes * lanes;
                let sign = if form.derivative == Derivative::MinusOne { -T::ONE } else { T::ONE };
                for edge in 0..edges.len {
                    if PREFETCHES && edge + PREFETCH_DISTANCE < edges.len {
                        ahead.prefetch(simd, edge + PREFETCH_DISTANCE, len, Cache::First);
                    }
                    let at = [
                        rows[GRAD].at(edge),
                        rows[UPSTREAM].at(edge),
                        rows[OTHER].at(edge),
                        rows[OWN].at(edge),
                    ];
                    let mut share = EdgeShare {
                        simd,
                        form,
                        at,
                        winners: core::ptr::null(),
                        id: 0,
                        factor: Vector::splat(simd, sign),
                    };
                    if form.has_winners {
                        (share.winners, share.id) =
                            (winners.at(edge), edges.destination_and_id(edge).1);
                    } else if !indptr.is_null() {
                        let ends = indptr.add(edges.destination_and_id(edge).0);
                        share.factor =
                            Vector::splat(simd, sign / T::from_u32(*ends.add(1) - *ends));
                    }
                    let (mut total, mut start) = (Vector::zero(simd), 0);
                    while start < whole {
                        share.add(start, None, &mut total);
                        start += step;
                    }
                    if whole < len {
                        share.add(whole, Some(len - whole), &mut total);
                    }
                    if form.steps[GRAD] == 0 {
                        *at[GRAD] = *at[GRAD] + total.sum();
                    }
                }
            },
        );
    }
}

/// One edge's rows.
struct EdgeShare<T: Lanes, S: Isa> {
    simd: S,
    form: Form,
    at: [*mut T; 4],
    winners: *const u32,
    id: u32,
    factor: Vector<T, S>,
}

impl<T: Lanes, S: Isa> EdgeShare<T, S> {
    /// Adds a register of terms, or `count` lanes of one, from element `start` of the run on: to
    /// the gradient, or where that does not move, to `total`.
    ///
    /// # Safety
    /// Those elements must lie within the run.
    #[inline(always)]
    unsafe fn add(&self, start: usize, count: Option<usize>, total: &mut Vector<T, S>) {
        let Self { simd, form, .. } = *self;
        let lanes = count.unwrap_or(Vector::<T, S>::LANES);
        let prefix = count.and(Some(Vector::<T, S>::prefix(simd, lanes)));
        // SAFETY: the caller's contract.
        unsafe {
            let upstream = self.load(UPSTREAM, start, prefix) * self.factor;
            let mut terms = match form.derivative {
                Derivative::One | Derivative::MinusOne => upstream,
                Derivative::Other => upstream * self.load(OTHER, start, prefix),
                Derivative::OfDividend => upstream / self.load(OTHER, start, prefix),
                Derivative::OfDivisor => {
                    let own = self.load(OWN, start, prefix);
                    (upstream * (self.load(OTHER, start, prefix) / own / own)) ^ own.all(-T::ZERO)
                }
            };
            if form.has_winners {
                terms = terms.where_id_is(
                    self.id,
                    lanes,
                    self.winners.offset(start as isize * form.steps[WINNERS]),
                );
            }
            if form.steps[GRAD] == 0 {
                *total = *total
                    + if count.is_some() { terms.first_lanes_or(lanes, T::ZERO) } else { terms };
            } else {
                let to = self.at[GRAD].offset(start as isize * form.steps[GRAD]);
                (Vector::load_some(simd, prefix, to) + terms).store_some(prefix, to);
            }
        }
    }

    /// # Safety
    /// As for [`add`](Self::add).
    #[inline(always)]
    unsafe fn load(&self, view: usize, start: usize, prefix: Option<S::Prefix>) -> Vector<T, S> {
        // SAFETY: the caller's contract.
        unsafe {
            match self.form.steps[view] {
                0 if const { !S::IS_SCALAR } => Vector::splat(self.simd, *self.at[view]),
                step => Vector::load_some(
                    self.simd,
                    prefix,
                    self.at[view].offset(start as isize * step),
                ),
            }
        }
    }
}
