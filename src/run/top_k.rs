//! Top-k, a lane after another.

use crate::micro::dispatch;
use crate::micro::parts::{Lanes, Line, Walk, enter};
use crate::micro::top_k::Heap;
use crate::plan::{Machine, ShapeMismatch, require};
use crate::{Backend, Extremum, View, ViewMut};

#[inline(never)]
pub fn select<T: Lanes>(
    backend: Backend,
    x: &View<T>,
    axis: usize,
    which: Extremum,
    values: &mut ViewMut<T>,
    indices: &mut ViewMut<u32>,
) -> Result<(), ShapeMismatch> {
    if values.is_empty() {
        return Ok(());
    }
    let (layouts, others) =
        ([values.layout(), indices.layout(), x.layout()], &mut Walk::<3>::new());
    let [(k, value_step), (len, index_step), (count, step)] =
        layouts.map(|layout| layout.axis(axis).unwrap_or((0, 0)));
    require(
        0 < k
            && k == len
            && k <= count
            && u32::try_from(count).is_ok()
            && !indices.is_empty()
            && !x.is_empty(),
    )?;
    others.plan_across(axis, &layouts.map(|layout| layout.axes()));
    let sign = if which == Extremum::Min { -T::ZERO } else { T::ZERO };
    let backend = Machine::of::<T>(backend).if_lanes(step == 1).backend;
    let (x, values, indices) = (
        Line::new(x.origin(), step),
        Line::new(values.origin(), value_step),
        Line::new(indices.origin(), index_step),
    );
    dispatch!(backend, |simd| enter!(simd, {
        for [value, index, from] in others.elements() {
            let heap =
                Heap { keys: values.shifted(value), indices: indices.shifted(index), len: k };
            // SAFETY: the offsets start a lane of each view, and SIMD gets only neighbours.
            unsafe { heap.select(simd, x.shifted(from), count, sign) };
        }
    }));
    Ok(())
}
