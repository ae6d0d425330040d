//! The gradient of one operand of a gspmm or gsddmm. Each edge adds its share to that operand's row.
//!
//! Along an axis that the operand was broadcast over, the gradient's stride is 0, so the shares
//! land on one element and nothing is ever expanded.

use super::gsddmm::{Terms, dot_block};
use super::parts::{
    Axis, EdgeBlock, EdgeRows, Edges, FEATURE_AXES, Gathered, Isa, Lanes, Line, Pairing, Vector,
    Walk, edges_ahead, enter, prefetch_row, rolled_step,
};
use crate::spec::{Derivative, Op};
use crate::target::{HAS_ROOM, HAS_VFP};

/// The operands of the feature walk.
pub const GRAD: usize = 0;
pub const UPSTREAM: usize = 1;
pub const OTHER: usize = 2;
pub const OWN: usize = 3;
pub const WINNERS: usize = 4;
pub type GradientWalk = Walk<5, FEATURE_AXES>;

/// What the inner loop branches on. The hot combinations get copies in which these are constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub derivative: Derivative,
    pub has_winners: bool,
    pub steps: [isize; 5],
}

/// One run of the features, for one block of edges.
#[derive(Clone, Copy)]
pub struct Shares<T> {
    pub form: Form,
    pub len: usize,
    pub rows: [EdgeRows<T>; 4],
    pub winners: EdgeRows<u32>,
    /// Null unless shares are means.
    pub indptr: *const u32,
    /// `GRAD` or `OTHER`, if its rows are scattered over more than the caches hold.
    pub far: Option<usize>,
}

impl Form {
    /// These operands step to their neighbours along the run, and the others repeat one element.
    const fn moving(derivative: Derivative, mut operands: &[usize]) -> Self {
        let mut steps = [0; 5];
        while let [operand, rest @ ..] = operands {
            (steps[*operand], operands) = (1, rest);
        }
        Self { derivative, has_winners: steps[WINNERS] == 1, steps }
    }

    /// What a core's loop would do for whole shares, and which operands are its left and right one.
    #[inline(always)]
    pub fn pairing(&self) -> Option<(Pairing, [usize; 2])> {
        Some(match (self.derivative, self.steps[GRAD], self.steps[UPSTREAM], self.steps[OTHER]) {
            _ if self.has_winners => return None,
            (Derivative::One, 1, 1, _) => (Pairing::Each(Op::Add), [GRAD, UPSTREAM]),
            (Derivative::Other, 1, 1, 0) => (Pairing::AddScaled, [UPSTREAM, OTHER]),
            (Derivative::Other, 1, 0, 1) => (Pairing::AddScaled, [OTHER, UPSTREAM]),
            (Derivative::Other, 0, 1, 1) => (Pairing::AddDot, [UPSTREAM, OTHER]),
            _ => return None,
        })
    }
}

const COPY_SUM_SOURCES: Form = Form::moving(Derivative::One, &[GRAD, UPSTREAM]);
const COPY_MAX_SOURCES: Form = Form::moving(Derivative::One, &[GRAD, UPSTREAM, WINNERS]);
const WEIGHTED_SUM_SOURCES: Form = Form::moving(Derivative::Other, &[GRAD, UPSTREAM]);
const WEIGHTED_SUM_WEIGHTS: Form = Form::moving(Derivative::Other, &[UPSTREAM, OTHER]);
const COPY_SUM_SCALARS: Form = Form::moving(Derivative::One, &[]);
const PRODUCT_SCALARS: Form = Form::moving(Derivative::Other, &[]);
const DOT_OPERAND: Form = Form::moving(Derivative::Other, &[GRAD, OTHER]);

impl<T: Lanes> Shares<T> {
    /// # Safety
    /// - The rows are those of `edges`, and each starts `len` elements at its step.
    /// - With winners or means, `edges` have destinations.
    /// - With SIMD, every step is 0 or 1, and that of any winners 1.
    #[inline(always)]
    pub unsafe fn add<S: Isa>(&self, simd: S, edges: &Edges) {
        debug_assert!(S::IS_SCALAR || self.form.steps.iter().all(|step| matches!(step, 0 | 1)));
        // SAFETY: each loop gets this run's form. With the weights', the rows suit a dot product.
        unsafe {
            match self.form {
                _ if const { HAS_VFP && T::IS_SINGLE } => {
                    self.add_as::<S, false>(simd, edges, || self.form)
                }
                WEIGHTED_SUM_SOURCES => self.add_hot(simd, edges, || WEIGHTED_SUM_SOURCES),
                COPY_SUM_SCALARS | PRODUCT_SCALARS
                    if const { HAS_ROOM } && self.len == 1 && self.indptr.is_null() =>
                {
                    self.add_scalars(edges.len)
                }
                _ if const { S::IS_SCALAR } => self.add_as::<S, false>(simd, edges, || self.form),
                COPY_SUM_SOURCES => self.add_hot(simd, edges, || COPY_SUM_SOURCES),
                COPY_MAX_SOURCES => self.add_hot(simd, edges, || COPY_MAX_SOURCES),
                DOT_OPERAND => self.add_hot(simd, edges, || DOT_OPERAND),
                WEIGHTED_SUM_WEIGHTS if self.indptr.is_null() => {
                    let rows = [self.rows[OTHER], self.rows[UPSTREAM], self.rows[GRAD]];
                    let terms = Terms {
                        len: self.len,
                        steps: [1, 1],
                        adds: true,
                        prefetches: self.far == Some(OTHER),
                    };
                    dot_block(simd, &EdgeBlock { len: edges.len, rows }, &terms);
                }
                _ => self.add_as::<S, false>(simd, edges, || self.form),
            }
        }
    }

    /// Neighbouring edges that add to one element, as those of a hub do, keep it in a register.
    ///
    /// # Safety
    /// - The rows are those of `count` edges, at least one.
    /// - Each share is one whole element of the upstream gradient, or its product with the other.
    #[inline(never)]
    unsafe fn add_scalars(&self, count: usize) {
        let [grad, upstream, other, _] = self.rows;
        let is_product = self.form.derivative == Derivative::Other;
        // SAFETY: each edge is below `count`.
        unsafe {
            let share =
                |edge| *upstream.at(edge) * if is_product { *other.at(edge) } else { T::ONE };
            let first = grad.at(0);
            if (0..count).rev().all(|edge| grad.at(edge) == first) {
                *first = (0..count).fold(*first, |sum, edge| sum + share(edge));
            } else {
                (0..count).for_each(|edge| *grad.at(edge) = *grad.at(edge) + share(edge));
            }
        }
    }

    /// Even a prefetch that is skipped slows narrow rows, so those in cache get a loop without it.
    ///
    /// # Safety
    /// - The rows are those of `edges`, and each starts `len` elements at its step.
    /// - With winners or means, `edges` have destinations.
    /// - With SIMD, every step is 0 or 1, and that of any winners 1.
    /// - `form` gives this run's.
    #[inline(always)]
    unsafe fn add_hot<S: Isa>(&self, simd: S, edges: &Edges, form: impl Fn() -> Form) {
        // SAFETY: the rows are those of `edges`, and `form` gives this run's.
        unsafe {
            if const { !S::IS_SCALAR } && self.far.is_some() {
                self.add_as::<S, true>(simd, edges, form)
            } else {
                self.add_as::<S, false>(simd, edges, form)
            }
        }
    }

    /// # Safety
    /// - The rows are those of `edges`, and each starts `len` elements at its step.
    /// - With winners or means, `edges` have destinations.
    /// - With SIMD, every step is 0 or 1, and that of any winners 1.
    /// - `form` gives this run's.
    #[inline(never)]
    unsafe fn add_as<S: Isa, const PREFETCHES: bool>(
        &self,
        simd: S,
        edges: &Edges,
        form: impl Fn() -> Form,
    ) {
        debug_assert!(form() == self.form);
        // SAFETY: the whole registers end at `whole`, and the rest of `len` follows.
        enter!(simd, unsafe {
            let (Self { len, rows, winners, indptr, .. }, form) = (*self, form());
            let (lanes, step) = (Vector::<T, S>::LANES, rolled_step::<T, S>());
            let ahead = if self.far == Some(GRAD) { rows[GRAD] } else { rows[OTHER] };
            let (whole, distance) = (len / lanes * lanes, edges_ahead::<T>(len));
            let sign = if form.derivative == Derivative::MinusOne { -T::ONE } else { T::ONE };
            for edge in 0..edges.len {
                if PREFETCHES && edge + distance < edges.len {
                    prefetch_row(ahead.at(edge + distance), len);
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
                    share.factor = Vector::splat(simd, sign / T::from_u32(*ends.add(1) - *ends));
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
        });
    }
}

/// The gradient of a copy that min or max has reduced. It visits the winners rather than all edges.
pub struct Winnings<'a, T> {
    pub indptr: &'a [u32],
    pub edge_ids: Option<&'a [u32]>,
    pub grad: Gathered<T>,
    pub upstream: Line<T>,
    pub winners: Line<u32>,
}

impl<T: Lanes> Winnings<'_, T> {
    /// # Safety
    /// - The arrays are those of one graph, and each row that they name starts `run`.
    #[inline(never)]
    pub unsafe fn add(&self, run: &Axis<5>) {
        // SAFETY: both are this run.
        unsafe { if run.len == 1 { self.add_runs(Axis::UNIT) } else { self.add_runs(*run) } }
    }

    /// # Safety
    /// - The arrays are those of one graph, and each row that they name starts this run.
    #[inline(always)]
    unsafe fn add_runs(&self, Axis { len, strides }: Axis<5>) {
        let Self { indptr, edge_ids, grad, upstream, winners } = *self;
        for (row, ends) in indptr.windows(2).enumerate() {
            let (start, end) = (ends[0] as usize, ends[1] as usize);
            for at in 0..len as isize {
                // SAFETY: a winner is followed only once it is found among the row's edges.
                unsafe {
                    let id = *winners.at(row).offset(at * strides[WINNERS]);
                    let position = match edge_ids.and_then(|ids| ids.get(start..end)) {
                        Some(ids) => {
                            ids.iter().position(|&own| own == id).map_or(end, |place| start + place)
                        }
                        None => id as usize,
                    };
                    if (start..end).contains(&position) {
                        let to = grad.rows.at(grad.indices.at(position)).offset(at * strides[GRAD]);
                        *to = *to + *upstream.at(row).offset(at * strides[UPSTREAM]);
                    }
                }
            }
        }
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
    /// - Those elements lie within the run.
    #[inline(always)]
    unsafe fn add(&self, start: usize, count: Option<usize>, total: &mut Vector<T, S>) {
        let Self { simd, form, .. } = *self;
        let lanes = count.unwrap_or(Vector::<T, S>::LANES);
        let prefix = count.and(Some(Vector::<T, S>::prefix(simd, lanes)));
        // SAFETY: each access covers them at the step of its view, or one element for a step of 0.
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
                (Vector::load(simd, prefix, to) + terms).store(prefix, to);
            }
        }
    }

    /// # Safety
    /// - Element `start` of the view's run, and a register from there or the lanes of `prefix`, lie
    ///   within it.
    #[inline(always)]
    unsafe fn load(&self, view: usize, start: usize, prefix: Option<S::Prefix>) -> Vector<T, S> {
        // SAFETY: the view has those elements, or with a step of 0 the one.
        unsafe {
            match self.form.steps[view] {
                0 if const { !S::IS_SCALAR } => Vector::splat(self.simd, *self.at[view]),
                step => {
                    Vector::load(self.simd, prefix, self.at[view].offset(start as isize * step))
                }
            }
        }
    }
}
