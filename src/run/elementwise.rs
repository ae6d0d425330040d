//! Maps, copies and fills.

use crate::micro::elementwise::{Map, Panel, copy_panel, copy_words};
use crate::micro::parts::*;
use crate::micro::{Core, dispatch, on_core};
use crate::plan::{Machine, MapPlan, Misfit, require};
use crate::view::Layout;
use crate::{Backend, View, ViewMut};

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

/// Applies `function` at each element of the first output. An input that is left out is that output.
#[inline(never)]
pub fn map<T: Lanes, M: Map<T, N>, const OUTPUTS: usize, const INPUTS: usize, const N: usize>(
    backend: Backend,
    function: M,
    outputs: [&mut ViewMut<T>; OUTPUTS],
    inputs: [Option<&View<T>>; INPUTS],
) -> Result<(), Misfit> {
    const { assert!(OUTPUTS == M::OUTPUTS && OUTPUTS + INPUTS == N) };
    let (outputs, walk) = (outputs.map(Place::output), &mut Walk::new());
    let (mut origins, mut layouts) = ([outputs[0].origin; N], [outputs[0].layout; N]);
    unroll!(for operand in 0..N {
        let input = inputs.get(operand.wrapping_sub(OUTPUTS)).copied().flatten();
        let place = Place::input_or(input, *outputs.get(operand).unwrap_or(&outputs[0]));
        (origins[operand], layouts[operand]) = (place.origin, place.layout);
    });
    let plan = MapPlan::new(Machine::of::<T>(backend), (OUTPUTS, function.fuses()), layouts, walk)?;
    let Some(MapPlan { backend, is_staged }) = plan else { return Ok(()) };
    // SAFETY: the walk was planned from these views, the outputs are mutable ones, and the plan
    // gives SIMD only the strides that it needs.
    unsafe {
        match is_staged {
            true => map_staged(backend, function, origins, walk),
            false => {
                let panel = &mut Panel { origins, run: *walk.run(), rows: *walk.rows() };
                for strides in walk.panel_starts() {
                    panel.origins = origins;
                    Axis { len: 1, strides }.step(&mut panel.origins, 1);
                    on_core!(backend, |core| core.map(function, panel));
                }
            }
        }
    }
    Ok(())
}

/// Takes elements at any strides through contiguous buffers, so that they meet the same
/// instructions.
///
/// # Safety
/// - The walk stays within the views at `origins`, of which the outputs are writable.
#[inline(never)]
unsafe fn map_staged<T: Lanes, M: Map<T, N>, const N: usize>(
    backend: Backend,
    map: M,
    origins: [*mut T; N],
    walk: &Walk<N>,
) {
    const STAGE: usize = 64;
    let (mut staged, mut places) = ([[T::ZERO; STAGE]; N], [[0; N]; STAGE]);
    let run = Axis { len: STAGE, strides: [1; N] };
    let mut elements = walk.elements();
    while elements.peek().is_some() {
        let len =
            places.iter_mut().zip(&mut elements).map(|(place, offsets)| *place = offsets).count();
        // SAFETY: the first `len` places are elements of the walk, and `run` covers the buffers.
        unsafe {
            for operand in if M::UPDATES { 0 } else { M::OUTPUTS }..N {
                for (value, place) in staged[operand].iter_mut().zip(&places).take(len) {
                    *value = *origins[operand].offset(place[operand]);
                }
            }
            let buffers = staged.each_mut().map(|buffer| buffer.as_mut_ptr());
            on_core!(backend, |core| core
                .map(map, &Panel { origins: buffers, run, rows: Axis::UNIT }));
            for operand in 0..M::OUTPUTS {
                for (&value, place) in staged[operand].iter().zip(&places).take(len) {
                    *origins[operand].offset(place[operand]) = value;
                }
            }
        }
    }
}

#[inline(always)]
pub fn copy<T: Copy>(backend: Backend, from: &View<T>, out: &mut ViewMut<T>) -> Result<(), Misfit> {
    broadcast::<T, T, true>(backend, from, out, core::convert::identity)
}

/// `out = function(from)`, with `from` broadcast.
#[inline(always)]
pub fn convert<A: Copy, B: Copy>(
    backend: Backend,
    from: &View<A>,
    out: &mut ViewMut<B>,
    function: impl Fn(A) -> B + Copy,
) -> Result<(), Misfit> {
    broadcast::<A, B, false>(backend, from, out, function)
}

/// With `IS_COPY`, the types are one and the function changes nothing.
#[inline(always)]
fn broadcast<A: Copy, B: Copy, const IS_COPY: bool>(
    backend: Backend,
    from: &View<A>,
    out: &mut ViewMut<B>,
    function: impl Fn(A) -> B + Copy,
) -> Result<(), Misfit> {
    if !out.is_empty() {
        require(!from.is_empty())?;
        // SAFETY: both have just been found not to be empty.
        unsafe { repeat::<A, B, IS_COPY>(backend, from, out, function) };
    }
    Ok(())
}

/// A function of its own, so that its view leaves the stack before the next loop runs.
#[inline(never)]
pub fn fill<T: Copy>(backend: Backend, value: T, out: &mut ViewMut<T>) {
    if !out.is_empty() {
        // SAFETY: a scalar is not empty either.
        unsafe {
            repeat::<T, T, true>(backend, &View::scalar(&value), out, core::convert::identity)
        }
    }
}

/// # Safety
/// - Neither view is empty.
/// - With `IS_COPY`, `A` is `B`.
#[inline(never)]
unsafe fn repeat<A: Copy, B: Copy, const IS_COPY: bool>(
    backend: Backend,
    from: &View<A>,
    out: &mut ViewMut<B>,
    function: impl Fn(A) -> B + Copy,
) {
    debug_assert!(!from.is_empty() && !out.is_empty());
    let walk = &mut Walk::new();
    walk.plan_any_order(out.shape(), &[out.layout().axes(), from.layout().axes()]);
    for [to, at] in walk.panel_starts() {
        let (from, out) = (from.origin().wrapping_offset(at), out.origin().wrapping_offset(to));
        let axes = [walk.run(), walk.rows()];
        // SAFETY: the walk stays within views that are not empty, and a mutable one overlaps no other.
        unsafe {
            if !(IS_COPY && copy_words((from, out.cast()), axes)) {
                dispatch!(backend, |simd| copy_panel(simd, (from, out), axes, function));
            }
        }
    }
}
