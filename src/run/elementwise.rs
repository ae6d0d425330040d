//! Maps, copies and fills.

use super::stage::{SQUARE_BYTES, STAGE_BYTES, Staged, by_blocks, by_blocks_with};
use crate::hints::unroll;
use crate::micro::elementwise::{Map, Panel, copy_panel, copy_words};
use crate::micro::parts::{Axis, Lanes, Matrix, Walk};
use crate::micro::{Core, dispatch, on_core};
use crate::plan::{Machine, MapPlan, ShapeMismatch, require};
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
) -> Result<(), ShapeMismatch> {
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
pub fn copy<T: Copy>(
    backend: Backend,
    from: &View<T>,
    out: &mut ViewMut<T>,
) -> Result<(), ShapeMismatch> {
    broadcast::<T, T, true>(backend, from, out, core::convert::identity)
}

/// `out = function(from)`, with `from` broadcast.
#[inline(always)]
pub fn convert<A: Copy, B: Copy>(
    backend: Backend,
    from: &View<A>,
    out: &mut ViewMut<B>,
    function: impl Fn(A) -> B + Copy,
) -> Result<(), ShapeMismatch> {
    broadcast::<A, B, false>(backend, from, out, function)
}

/// With `IS_COPY`, the types are one and the function changes nothing.
#[inline(always)]
fn broadcast<A: Copy, B: Copy, const IS_COPY: bool>(
    backend: Backend,
    from: &View<A>,
    out: &mut ViewMut<B>,
    function: impl Fn(A) -> B + Copy,
) -> Result<(), ShapeMismatch> {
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
    let walk = &mut Walk::<2>::new();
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
/// - The first operand of `rows` of `run` stays within a writable view at `out`, and the second within
///   one at `from`.
/// - The two views do not overlap.
/// - A `B` takes from 1 to 8 bytes.
#[inline(never)]
unsafe fn copy_crossed<A: Copy, B: Copy>(
    backend: Backend,
    (from, out): (*const A, *mut B),
    [run, rows]: [&Axis<2>; 2],
    function: impl Fn(A) -> B + Copy,
) {
    let axis = |len, strides| Axis { len, strides };
    let turned = |axis: &Axis<2>| Axis { len: axis.len, strides: [axis.strides[0]] };
    let whole = &Panel { origins: [out], run: turned(rows), rows: turned(run) };
    // SAFETY: the panel is `out` with its axes exchanged, and each block of it is read from `from`.
    dispatch!(backend, |simd| unsafe {
        let write = |from: Matrix<B>, to: Matrix<B>, lens: [usize; 2]| {
            let axes = [0, 1].map(|way| axis(lens[way], [to.steps[way], from.steps[way]]));
            copy_panel(simd, (from.first, to.first), axes.each_ref(), core::convert::identity)
        };
        let mut read = |block: &Panel<B, 1>, [column, row]: [usize; 2]| {
            let [_, at] = run.advance(rows.advance([0; 2], row as isize), column as isize);
            let down = axis(block.run.len, [1, rows.strides[1]]);
            let across = axis(block.rows.len, [block.rows.strides[0], run.strides[1]]);
            copy_panel(simd, (from.offset(at), block.origins[0]), [&down, &across], function)
        };
        by_blocks_with(write, whole, [Staged::Out], STAGE_BYTES / SQUARE_BYTES, &mut read)
    });
}
