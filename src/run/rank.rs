//! Ranks and orders, lane by lane, and correlations. Their plans are all their checks.

use crate::error::split;
use crate::micro::parts::{Line, Matrix, Walk};
use crate::micro::rank::{
    Counts, Order, Pair, correlate_channels, known_order, sort_lane, write_by_histogram,
    write_counted, write_ranks,
};
use crate::plan::LanePlan;
use crate::target::HAS_ROOM;
use crate::view::Layout;
use crate::{
    Backend, Direction, Error, Float, NanRank, Number, RankOptions, View, ViewMut,
    spearman_matrix_scratch_len, spearman_scratch_len, spec,
};

#[inline(never)]
pub fn rank<X: Number, T: Float>(
    backend: Backend,
    x: &View<X>,
    axis: usize,
    options: RankOptions,
    out: &mut ViewMut<T>,
    scratch: &mut [u64],
) -> Result<(), Error> {
    let (lanes, order) = (&mut Walk::new(), Order::new(options.direction, options.nan));
    let Some(plan) = LanePlan::new(x.layout(), axis, out.layout(), scratch.len(), lanes)? else {
        return Ok(());
    };
    let (entries, spare) = split("scratch", plan.len, scratch)?;
    // SAFETY: each lane of `x` and of `out` has `len` elements, as many as are counted or sorted.
    unsafe {
        if let Some(backend) = plan.counting_backend(backend, X::IS_WIDE, options.method) {
            let counts = &mut Counts::new(plan.len);
            for (lane, out) in each_lane(plan, lanes, x, out) {
                counts.take(backend, lane, order);
                write_counted(backend, counts, out, options);
            }
        } else {
            for (lane, out) in each_lane(plan, lanes, x, out) {
                let may_count = const { HAS_ROOM && !X::IS_WIDE } && lane.step == 1;
                if may_count && write_by_histogram(backend, lane.first, out, options, entries) {
                    continue;
                }
                let nans = sort_lane(backend, lane, order, entries, spare);
                write_ranks(backend, (entries, nans), out, options);
            }
        }
    }
    Ok(())
}

#[inline(never)]
pub fn argsort<X: Number>(
    backend: Backend,
    x: &View<X>,
    axis: usize,
    direction: Direction,
    out: &mut ViewMut<u32>,
    scratch: &mut [u64],
) -> Result<(), Error> {
    let (lanes, order) = (&mut Walk::new(), Order::new(direction, NanRank::Bottom));
    let Some(plan) = LanePlan::new(x.layout(), axis, out.layout(), scratch.len(), lanes)? else {
        return Ok(());
    };
    let (entries, spare) = split("scratch", plan.len, scratch)?;
    for (lane, out) in each_lane(plan, lanes, x, out) {
        // SAFETY: both lanes have an element for each entry.
        unsafe {
            if let Some(indices) = known_order(backend, lane, order, plan.len) {
                indices.enumerate().for_each(|(at, index)| *out.at(at) = index as u32);
                continue;
            }
            sort_lane(backend, lane, order, entries, spare);
            entries.iter().enumerate().for_each(|(at, &entry)| *out.at(at) = entry as u32);
        }
    }
    Ok(())
}

#[inline(always)]
fn each_lane<X, T>(
    plan: LanePlan,
    lanes: &Walk<2>,
    x: &View<X>,
    out: &mut ViewMut<T>,
) -> impl Iterator<Item = (Line<X>, Line<T>)> {
    let (x, out) = (Line::new(x.origin(), plan.x_step), Line::new(out.origin(), plan.out_step));
    lanes.elements().map(move |[to, from]| (x.shifted(from), out.shifted(to)))
}

#[inline(never)]
pub fn spearman<X: Number, T: Float>(
    backend: Backend,
    x: &View<X>,
    y: &View<X>,
    scratch: &mut [u64],
) -> Result<T, Error> {
    spec::rank::check_series(x.layout(), y.layout(), scratch.len())?;
    let too_short = scratch_error(spearman_scratch_len(x.len()), scratch);
    let series = [x, y].map(|view| Line::new(view.origin(), view.layout().stride(0)));
    // SAFETY: each series is the one axis of its view, and both have this length.
    unsafe { Pair { series, len: x.len() }.correlate(backend, scratch) }.ok_or(too_short)
}

#[inline(always)]
pub fn spearman_matrix<X: Number, T: Float>(
    backend: Backend,
    x: &View<X>,
    out: &mut ViewMut<T>,
    scratch: &mut [u64],
) -> Result<(), Error> {
    spec::rank::check_channels(x.layout(), out.layout(), scratch.len())?;
    if out.is_empty() {
        return Ok(());
    }
    let steps = |layout: &Layout| [layout.stride(0), layout.stride(1)];
    let (lens, to) =
        (x.layout().lens("x")?, Matrix { first: out.origin(), steps: steps(out.layout()) });
    let from = Matrix { first: x.origin().cast_mut(), steps: steps(x.layout()) };
    let too_short = scratch_error(spearman_matrix_scratch_len(lens[0], lens[1]), scratch);
    // SAFETY: these are the two axes of each view, which have just been checked.
    unsafe { correlate_channels(backend, from, lens, to, scratch) }.ok_or(too_short)
}

fn scratch_error(needed: usize, scratch: &[u64]) -> Error {
    Error::TooShort { operand: "scratch", needed, actual: scratch.len() }
}
