//! Layer normalisation, a lane after another.

use super::elementwise::Place;
use crate::micro::layer_norm::NormLane;
use crate::micro::parts::{Axis, CHAIN, Lanes, Line, Walk, enter};
use crate::micro::{Core, ScalarCore, dispatch};
use crate::plan::{Machine, ShapeMismatch, plan_last_axis};
use crate::view::Layout;
use crate::{Backend, View, ViewMut};

type LaneLoop<T> = unsafe fn(Backend, [*mut T; 4], [&Axis<4>; 2], T);

/// The inputs are `x`, the weight and the other operand of a [`NormLane`]. Each broadcasts to `out`.
/// Without them, `x` is `out`, and the others change nothing.
#[inline(always)]
pub fn normalise<T: Lanes, const BACKWARD: bool>(
    backend: Backend,
    inputs: [Option<&View<T>>; 3],
    epsilon: T,
    out: &mut ViewMut<T>,
) -> Result<(), ShapeMismatch> {
    over_lanes(backend, inputs, epsilon, out, lanes::<T, BACKWARD>)
}

/// One copy serves both directions.
#[inline(never)]
fn over_lanes<T: Lanes>(
    backend: Backend,
    [x, weight, other]: [Option<&View<T>>; 3],
    epsilon: T,
    out: &mut ViewMut<T>,
    lane_loop: LaneLoop<T>,
) -> Result<(), ShapeMismatch> {
    let (out, others, mut neutral) = (Place::output(out), &mut Walk::new(), [T::ONE, -T::ZERO]);
    let [one, zero] = neutral.each_mut().map(|origin| Place { origin, layout: &Layout::SCALAR });
    let places =
        [out, Place::input_or(x, out), Place::input_or(weight, one), Place::input_or(other, zero)];
    let Some(lane) = plan_last_axis(places.map(|place| place.layout), others)? else {
        return Ok(());
    };
    let machine = Machine::of::<T>(backend).if_lanes(lane.suits_lanes(1)).for_width(lane.len);
    for starts in others.run_starts() {
        let mut origins = places.map(|place| place.origin);
        Axis { len: 1, strides: starts }.step(&mut origins, 1);
        // SAFETY: the plan is that of these places, and gives SIMD the steps that it needs.
        unsafe { lane_loop(machine.backend, origins, [&lane, others.run()], epsilon) };
    }
    Ok(())
}

/// # Safety
/// - Each of `rows` from `origins` on starts a valid [`NormLane`], in the order of its fields.
#[inline(always)]
pub(super) unsafe fn lanes<T: Lanes, const BACKWARD: bool>(
    backend: Backend,
    mut origins: [*mut T; 4],
    [&Axis { len, strides }, &rows]: [&Axis<4>; 2],
    epsilon: T,
) {
    let suits_core = !BACKWARD && len <= CHAIN && Axis { len, strides }.is_unit();
    dispatch!(backend, |simd| enter!(simd, {
        for _ in 0..rows.len {
            let line = |operand: usize| Line::new(origins[operand], strides[operand]);
            let lane = NormLane {
                out: line(0),
                x: line(1),
                weight: line(2),
                other: line(3),
                len,
                epsilon,
            };
            // SAFETY: this is the next of those lanes.
            unsafe {
                if !(suits_core && ScalarCore.normalise(&lane)) {
                    lane.run::<_, BACKWARD>(simd)
                }
            }
            rows.step(&mut origins, 1);
        }
    }));
}
