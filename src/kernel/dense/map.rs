//! One loop for every element-wise operator, over operands that broadcast to the output.

#![allow(clippy::needless_range_loop, reason = "the index names an operand in several arrays")]

use crate::kernel::arch::{HAS_SIMD, Isa, dispatch};
use crate::kernel::lanes::Lanes;
use crate::kernel::op::{AnyOp, Combine};
use crate::kernel::vector::Vector;
use crate::kernel::{Op, checked_by_ops};
use crate::view::{Axes, Layout, Walk};
use crate::{Backend, View, ViewMut};

/// A function of `N` operands, of which the first `OUTPUTS` are written.
pub trait Map<T: Lanes, const N: usize>: Copy {
    const OUTPUTS: usize = 1;
    /// Whether the outputs arrive holding their old values, rather than zeros.
    const UPDATES: bool = false;

    /// Whether it has a multiply-add, whose result tells SIMD from scalar code.
    fn fuses(self) -> bool {
        false
    }

    fn apply<S: Isa>(self, simd: S, operands: &mut [Vector<T, S>; N]);
}

/// A view as the loop sees it, which lets an in-place operator pass its output as an input too.
#[derive(Clone, Copy)]
pub struct Place<'a, T> {
    pub origin: *mut T,
    pub layout: &'a Layout,
}

impl<'a, T> Place<'a, T> {
    pub fn input(view: &'a View<T>) -> Self {
        Self { origin: view.origin().cast_mut(), layout: view.layout() }
    }

    pub fn output(view: &'a mut ViewMut<T>) -> Self {
        Self { origin: view.origin(), layout: view.layout() }
    }

    /// `view`, or for an in-place operator the output.
    pub fn input_or(view: Option<&'a View<T>>, out: Self) -> Self {
        view.map_or(out, Self::input)
    }
}

/// Applies `map` at each element of the first place.
///
/// # Safety
/// The first `M::OUTPUTS` places must have been made by [`Place::output`].
#[inline(always)]
pub unsafe fn map_places<T: Lanes, M: Map<T, N>, const N: usize>(
    backend: Backend,
    map: M,
    places: [Place<T>; N],
) {
    if places[0].layout.is_empty()
        || !checked_by_ops(places.iter().all(|place| !place.layout.is_empty()))
    {
        return;
    }
    let (mut origins, mut axes) = ([places[0].origin; N], [Axes::NONE; N]);
    for operand in 0..N {
        (origins[operand], axes[operand]) = (places[operand].origin, places[operand].layout.axes());
    }
    let mut walk = Walk::new();
    walk.plan_any_order(places[0].layout.shape(), &axes);
    let run = walk.run();
    let suits_lanes =
        |(operand, &step): (usize, &isize)| step == 1 || (step == 0 && operand >= M::OUTPUTS);
    let is_dense = run.strides.iter().enumerate().all(suits_lanes);
    if HAS_SIMD && !is_dense && backend != Backend::SCALAR && map.fuses() {
        // SAFETY: the walk was planned from these places.
        return unsafe { map_staged(backend, map, origins, &walk) };
    }
    let backend = if is_dense { backend.for_width::<T>(run.len) } else { Backend::SCALAR };
    // SAFETY: the walk was planned from these places, and SIMD has the strides that it needs.
    dispatch!(backend, |simd| unsafe { map_walk(simd, map, origins, &walk) });
}

/// Takes elements at any strides through contiguous buffers, so that they meet the same instructions.
///
/// # Safety
/// The walk must stay within the views at `origins`.
#[inline(never)]
unsafe fn map_staged<T: Lanes, M: Map<T, N>, const N: usize>(
    backend: Backend,
    map: M,
    origins: [*mut T; N],
    walk: &Walk<N>,
) {
    const STAGE: usize = 64;
    let (mut staged, mut places, mut whole) = ([[T::ZERO; STAGE]; N], [[0; N]; STAGE], Walk::new());
    whole.plan(&[STAGE], &[Axes { lens: &[STAGE], strides: &[1] }; N]);
    let mut elements = walk.elements();
    while elements.peek().is_some() {
        let len =
            places.iter_mut().zip(&mut elements).map(|(place, offsets)| *place = offsets).count();
        // SAFETY: the first `len` places are elements of the walk, and `whole` covers the buffers.
        unsafe {
            for operand in if M::UPDATES { 0 } else { M::OUTPUTS }..N {
                for (value, place) in staged[operand].iter_mut().zip(&places).take(len) {
                    *value = *origins[operand].offset(place[operand]);
                }
            }
            let buffers = staged.each_mut().map(|buffer| buffer.as_mut_ptr());
            dispatch!(backend, |simd| map_walk(simd, map, buffers, &whole));
            for operand in 0..M::OUTPUTS {
                for (&value, place) in staged[operand].iter().zip(&places).take(len) {
                    *origins[operand].offset(place[operand]) = value;
                }
            }
        }
    }
}

/// # Safety
/// The walk must stay within the views at `origins`. With SIMD, outputs must step by 1 along the
/// run, and inputs by 1 or 0.
#[inline(always)]
unsafe fn map_walk<T: Lanes, S: Isa, M: Map<T, N>, const N: usize>(
    simd: S,
    map: M,
    origins: [*mut T; N],
    walk: &Walk<N>,
) {
    simd.enter(
        #[inline(always)]
        // SAFETY: the whole registers end before the run does, and `tail` covers the rest.
        move || unsafe {
            let (run, rows, lanes) = (*walk.run(), *walk.rows(), Vector::<T, S>::LANES);
            let (whole, left) = (run.len / lanes, run.len % lanes);
            let tail = Vector::<T, S>::prefix(simd, left);
            // A broadcast operand is read again and again from here, so one loop serves them all.
            let mut repeated = [Vector::<T, S>::zero(simd); N];
            for starts in walk.panel_starts() {
                for row in 0..rows.len as isize {
                    let (offsets, mut at) = (rows.advance(starts, row), origins);
                    for operand in 0..N {
                        at[operand] = at[operand].offset(offsets[operand]);
                        if lanes > 1 && operand >= M::OUTPUTS && run.strides[operand] == 0 {
                            repeated[operand] = Vector::splat(simd, *at[operand]);
                            at[operand] = repeated[operand].lanes().as_ptr().cast_mut();
                        }
                    }
                    for _ in 0..whole {
                        map_register(simd, map, at, None);
                        for operand in 0..N {
                            at[operand] =
                                at[operand].wrapping_offset(run.strides[operand] * lanes as isize);
                        }
                    }
                    if left > 0 {
                        map_register(simd, map, at, Some(tail));
                    }
                }
            }
        },
    );
}

/// # Safety
/// Each address must start a register of its operand, or the lanes of `prefix`.
#[inline(always)]
unsafe fn map_register<T: Lanes, S: Isa, M: Map<T, N>, const N: usize>(
    simd: S,
    map: M,
    at: [*mut T; N],
    prefix: Option<S::Prefix>,
) {
    let mut values = [Vector::zero(simd); N];
    // SAFETY: the caller's contract.
    unsafe {
        for operand in if M::UPDATES { 0 } else { M::OUTPUTS }..N {
            values[operand] = Vector::load_some(simd, prefix, at[operand]);
        }
        map.apply(simd, &mut values);
        for operand in 0..M::OUTPUTS {
            values[operand].store_some(prefix, at[operand]);
        }
    }
}

impl<T: Lanes> Map<T, 3> for Op {
    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [out, lhs, rhs]: &mut [Vector<T, S>; 3]) {
        *out = AnyOp::apply(self, *lhs, *rhs);
    }
}

/// `out = op(lhs, rhs)`. Without `lhs`, `out` takes its place.
pub fn binary<T: Lanes>(
    backend: Backend,
    op: Op,
    lhs: Option<&View<T>>,
    rhs: &View<T>,
    out: &mut ViewMut<T>,
) {
    let out = Place::output(out);
    // SAFETY: the one output is a mutable view.
    unsafe { map_places(backend, op, [out, Place::input_or(lhs, out), Place::input(rhs)]) }
}

#[derive(Clone, Copy)]
struct AddScaled<T>(T);

impl<T: Lanes> Map<T, 2> for AddScaled<T> {
    const UPDATES: bool = true;

    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [y, x]: &mut [Vector<T, S>; 2]) {
        *y = *y + x.all(self.0) * *x;
    }
}

/// `y += alpha · x`, unfused.
pub fn axpy<T: Lanes>(backend: Backend, alpha: T, x: &View<T>, y: &mut ViewMut<T>) {
    // SAFETY: the one output is a mutable view.
    unsafe { map_places(backend, AddScaled(alpha), [Place::output(y), Place::input(x)]) }
}

#[derive(Clone, Copy)]
struct InverseSqrt;

impl<T: Lanes> Map<T, 1> for InverseSqrt {
    const UPDATES: bool = true;

    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [x]: &mut [Vector<T, S>; 1]) {
        *x = x.all(T::ONE) / x.sqrt();
    }
}

pub fn inverse_sqrt<T: Lanes>(backend: Backend, x: &mut ViewMut<T>) {
    // SAFETY: the one output is a mutable view.
    unsafe { map_places(backend, InverseSqrt, [Place::output(x)]) }
}
