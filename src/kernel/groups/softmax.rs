//! Softmax, its gradient, and cross-entropy.
//!
//! Groups are often shorter than a register, so the exponentials, which cost most, get a pass of
//! their own over the whole output.

#![allow(clippy::needless_range_loop, reason = "the index names an operand in several arrays")]

use super::{Group, Members, Over, Pass, for_each_group};
use crate::element::variate::Variate;
use crate::kernel::arch::{Isa, dispatch};
use crate::kernel::checked_by_ops;
use crate::kernel::dense::map::{Map, Place, map_places};
use crate::kernel::exp::exp;
use crate::kernel::indices::Indices;
use crate::kernel::lanes::Lanes;
use crate::kernel::long_sum::LongSum;
use crate::kernel::vector::Vector;
use crate::view::{Axes, Walk};
use crate::{Backend, View, ViewMut};

/// Plans `others` for places of one shape. Returns nothing if they are empty.
#[inline(never)]
fn plan<'a, T, const N: usize>(
    over: Over<'a>,
    places: &[Place<T>; N],
    others: &mut Walk<N>,
) -> Option<Members<'a, N>> {
    let axis = if let Over::Axis(axis) = over { axis } else { 0 };
    let (len, _) = places[0].layout.axis(axis).ok().filter(|_| !places[0].layout.is_empty())?;
    let (mut steps, mut axes) = ([0; N], [Axes::NONE; N]);
    for operand in 0..N {
        let layout = places[operand].layout;
        let own = layout.axis(axis).ok().filter(|own| {
            checked_by_ops(
                own.0 == len
                    && !layout.is_empty()
                    && layout.shape().len() == places[0].layout.shape().len(),
            )
        })?;
        (steps[operand], axes[operand]) = (own.1, layout.axes());
    }
    others.plan_across(axis, &axes);
    others.follow_memory();
    let (indptr, indices) = match over {
        Over::Axis(_) => (&[][..], Indices::POSITIONS),
        Over::InEdges(graph) if checked_by_ops(graph.num_edges() == len) => {
            (graph.indptr(), Indices::edge_ids(graph))
        }
        Over::InEdges(_) => return None,
    };
    Some(Members {
        indptr,
        len,
        indices,
        steps,
        adjoin: indices.0.is_null() && steps.iter().all(|&step| step == 1),
    })
}

/// What to subtract from a group whose maximum is `max`. All −inf then gives zeros, not NaN.
#[inline(always)]
fn shift<T: Lanes, S: Isa>(max: Vector<T, S>) -> Vector<T, S> {
    max.eq(max.all(-T::INFINITY)).select(max.all(T::ZERO), max)
}

#[inline(always)]
fn at_least_one<T: Lanes, S: Isa>(sum: Vector<T, S>) -> Vector<T, S> {
    sum.lt(sum.all(T::ONE)).select(sum.all(T::ONE), sum)
}

/// The passes before and after the exponentials, on the output and the input.
#[derive(Clone, Copy)]
struct Forward<T> {
    origins: [*mut T; 2],
    normalises: bool,
}

impl<T: Lanes> Pass<T, 2> for Forward<T> {
    #[inline(always)]
    unsafe fn apply<S: Isa, const ALONG: bool>(self, group: &Group<T, S, 2, ALONG>) {
        let (origins, zero) = (self.origins, Vector::zero(group.simd));
        // SAFETY: the caller's contract.
        unsafe {
            if self.normalises {
                let mut sums = LongSum::new(group.simd);
                for register in group.registers() {
                    sums.add(group.load(origins, 0, register));
                }
                let scale = zero.all(T::ONE) / at_least_one(group.total(sums));
                for register in group.registers() {
                    group.store(origins, register, group.load(origins, 0, register) * scale);
                }
            } else {
                let shift = shift(group.max(origins, 1, zero));
                for register in group.registers() {
                    group.store(origins, register, group.load(origins, 1, register) - shift);
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Exp;

impl<T: Lanes> Map<T, 1> for Exp {
    const UPDATES: bool = true;

    fn fuses(self) -> bool {
        true
    }

    #[inline(always)]
    fn apply<S: Isa>(self, simd: S, [x]: &mut [Vector<T, S>; 1]) {
        *x = exp(simd, *x);
    }
}

/// Without `x`, `out` takes its place.
pub fn softmax<T: Lanes>(backend: Backend, over: Over, x: Option<&View<T>>, out: &mut ViewMut<T>) {
    let (out, mut others) = (Place::output(out), Walk::new());
    let places = [out, Place::input_or(x, out)];
    let Some(members) = plan(over, &places, &mut others) else { return };
    let origins = [out.origin, places[1].origin];
    // SAFETY: the plan is that of these places, of which the first is a mutable view.
    unsafe {
        for_each_group(backend, Forward { origins, normalises: false }, &members, &others);
        exponentials(backend, out);
        for_each_group(backend, Forward { origins, normalises: true }, &members, &others);
    }
}

/// # Safety
/// `x` must have been made by [`Place::output`].
#[inline(never)]
unsafe fn exponentials<T: Lanes>(backend: Backend, x: Place<T>) {
    // SAFETY: the caller's contract.
    unsafe { map_places(backend, Exp, [x]) }
}

/// On `grad_x`, `y` and `grad_y`.
#[derive(Clone, Copy)]
struct Backward<T>([*mut T; 3]);

impl<T: Lanes> Pass<T, 3> for Backward<T> {
    #[inline(always)]
    unsafe fn apply<S: Isa, const ALONG: bool>(self, group: &Group<T, S, 3, ALONG>) {
        let mut sums = LongSum::new(group.simd);
        // SAFETY: the caller's contract.
        unsafe {
            for register in group.registers() {
                sums.add(group.load(self.0, 1, register) * group.load(self.0, 2, register));
            }
            let mean = group.total(sums);
            for register in group.registers() {
                let (y, grad) = (group.load(self.0, 1, register), group.load(self.0, 2, register));
                group.store(self.0, register, y * (grad - mean));
            }
        }
    }
}

/// Without `grad_y`, `grad_x` takes its place.
pub fn softmax_backward<T: Lanes>(
    backend: Backend,
    over: Over,
    y: &View<T>,
    grad_y: Option<&View<T>>,
    grad_x: &mut ViewMut<T>,
) {
    let (out, mut others) = (Place::output(grad_x), Walk::new());
    let places = [out, Place::input(y), Place::input_or(grad_y, out)];
    if let Some(members) = plan(over, &places, &mut others) {
        // SAFETY: the plan is that of these places, of which the first is a mutable view.
        unsafe {
            for_each_group(backend, Backward(places.map(|place| place.origin)), &members, &others)
        }
    }
}

/// The mean loss of the rows whose label is a class. Without `logits`, `grad` takes their place.
pub fn cross_entropy<T: Lanes + Variate>(
    backend: Backend,
    logits: Option<&View<T>>,
    labels: &[u32],
    grad: Option<&mut ViewMut<T>>,
) -> T {
    let (writes, mut rows) = (grad.is_some(), Walk::new());
    let Some(first) = grad.map(Place::output).or(logits.map(Place::input)) else { return T::ZERO };
    let places = [first, Place::input_or(logits, first)];
    let Some(members) = plan(Over::Axis(1), &places, &mut rows) else { return T::ZERO };
    let labels = labels.get(..rows.run().len).unwrap_or(labels);
    let count = labels.iter().filter(|&&label| (label as usize) < members.len).count();
    let job = Loss {
        origins: [first.origin, places[1].origin],
        writes,
        count: T::from_count(count.max(1)),
    };
    // SAFETY: the plan is that of these places, there is no label beyond its run, and the first
    // place is written only if it is a mutable view.
    unsafe {
        if const { crate::kernel::arch::HAS_SIMD } && members.adjoin {
            dispatch!(backend.for_width::<T>(members.len), |simd| job
                .run::<_, true>(simd, &members, &rows, labels))
        } else {
            job.run::<_, false>(pulp::Scalar, &members, &rows, labels)
        }
    }
}

/// On the gradient and the logits.
#[derive(Clone, Copy)]
struct Loss<T> {
    origins: [*mut T; 2],
    writes: bool,
    count: T,
}

impl<T: Lanes + Variate> Loss<T> {
    /// # Safety
    /// As for [`for_each_group`], with a group for each label. SIMD needs `ALONG`.
    #[inline(never)]
    unsafe fn run<S: Isa, const ALONG: bool>(
        self,
        simd: S,
        members: &Members<2>,
        rows: &Walk<2>,
        labels: &[u32],
    ) -> T {
        simd.enter(
            #[inline(always)]
            // SAFETY: the caller's contract, and a label is used only if it is a member's index.
            move || unsafe {
                let (origins, zero, mut total) =
                    (self.origins, Vector::zero(simd), LongSum::new(pulp::Scalar));
                for (row, &label) in labels.iter().enumerate() {
                    let starts = rows.run().advance([0; 2], row as isize);
                    let group =
                        Group::<T, S, 2, ALONG>::new(simd, members, starts, 0..members.len, 1);
                    if label as usize >= members.len {
                        for register in group.registers().filter(|_| self.writes) {
                            group.store(origins, register, zero);
                        }
                        continue;
                    }
                    let at_label = |operand: usize| {
                        origins[operand]
                            .offset(starts[operand] + label as isize * members.steps[operand])
                    };
                    let (shift, logit, mut sums) =
                        (shift(group.max(origins, 1, zero)), *at_label(1), LongSum::new(simd));
                    for register in group.registers() {
                        let power = exp(simd, group.load(origins, 1, register) - shift);
                        sums.add(group.padded(register, power, T::ZERO));
                        if self.writes {
                            group.store(origins, register, power);
                        }
                    }
                    let sum = at_least_one(group.total(sums)).first();
                    let log = if sum.is_nan() { sum } else { sum.log2() * T::LN_2 };
                    total.add(Vector::splat(pulp::Scalar, log + (shift.first() - logit)));
                    if self.writes {
                        *at_label(0) = *at_label(0) - sum;
                        let scale = zero.all(T::ONE / (sum * self.count));
                        for register in group.registers() {
                            group.store(
                                origins,
                                register,
                                group.load(origins, 0, register) * scale,
                            );
                        }
                    }
                }
                total.value().first() / self.count
            },
        )
    }
}
