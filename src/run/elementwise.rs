//! Maps, copies and fills.

use super::stage::{SQUARE_BYTES, STAGE_BYTES, Stage, Staged, by_blocks};
use crate::micro::elementwise::{Map, Panel, copy_panel, copy_words};
use crate::micro::parts::*;
use crate::micro::{Core, dispatch, on_core};
use crate::plan::{Machine, MapPlan, Misfit, require};
use crate::target::HAS_SIMD;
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
        let panel = &mut Panel { origins, run: *walk.run(), rows: *walk.rows() };
        for strides in walk.panel_starts() {
            panel.origins = origins;
            Axis { len: 1, strides }.step(&mut panel.origins, 1);
            if HAS_SIMD && is_staged {
                map_staged(backend, function, panel);
            } else {
                on_core!(backend, |core| core.map(function, panel));
            }
        }
    }
    Ok(())
}

/// # Safety
/// - The panel is valid.
#[inline(never)]
unsafe fn map_staged<T: Lanes, M: Map<T, N>, const N: usize>(
    backend: Backend,
    map: M,
    panel: &Panel<T, N>,
) {
    let staged = core::array::from_fn(|operand| match panel.run.strides[operand] {
        1 => Staged::No,
        _ if operand < M::OUTPUTS && M::UPDATES => Staged::InAndOut,
        _ if operand < M::OUTPUTS => Staged::Out,
        0 => Staged::No,
        _ => Staged::In,
    });
    let width =
        if panel.run.crosses(&panel.rows) { SQUARE_BYTES / size_of::<T>() } else { usize::MAX };
    // SAFETY: staging leaves only steps that suit the lanes, and a map writes all its outputs.
    unsafe {
        by_blocks(backend, panel, staged, width, &mut |block, _| {
            on_core!(backend, |core| core.map(map, block))
        })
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
            if const { HAS_SIMD && matches!(size_of::<B>(), 1..=8) } && axes[0].crosses(axes[1]) {
                copy_crossed(backend, (from, out), axes, function);
            } else if !(IS_COPY && copy_words((from, out.cast()), axes)) {
                dispatch!(backend, |simd| copy_panel(simd, (from, out), axes, function));
            }
        }
    }
}

/// Reads a block along its columns and writes it along its rows, so that each line of memory is
/// visited once.
///
/// # Safety
/// - As for [`copy_panel`], and a `B` takes from 1 to 8 bytes.
#[inline(never)]
unsafe fn copy_crossed<A: Copy, B: Copy>(
    backend: Backend,
    (from, out): (*const A, *mut B),
    [run, rows]: [&Axis<2>; 2],
    function: impl Fn(A) -> B + Copy,
) {
    let mut stage = OnCacheLine(Stage::uninit());
    let (buffer, width) = (stage.0.as_mut_ptr().cast::<B>(), SQUARE_BYTES / size_of::<B>().max(1));
    let height = STAGE_BYTES / SQUARE_BYTES;
    for down in parts_of(0..rows.len, height) {
        for across in parts_of(0..run.len, width) {
            let [to, at] =
                run.advance(rows.advance([0; 2], down.start as isize), across.start as isize);
            let axis = |len, strides| Axis { len, strides };
            // SAFETY: the block lies within both views, and the buffer holds its columns.
            dispatch!(backend, |simd| unsafe {
                let column = axis(down.len(), [1, rows.strides[1]]);
                let columns = axis(across.len(), [height as isize, run.strides[1]]);
                copy_panel(simd, (from.offset(at), buffer), [&column, &columns], function);
                let row = axis(across.len(), [run.strides[0], height as isize]);
                let lines = axis(down.len(), [rows.strides[0], 1]);
                copy_panel(simd, (buffer, out.offset(to)), [&row, &lines], core::convert::identity);
            });
        }
    }
}
