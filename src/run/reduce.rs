//! Sums, minima and maxima along an axis.

use super::softmax::for_each_group;
use crate::micro::gemv::MatVec;
use crate::micro::gspmm::{Aggregation, Nodes};
use crate::micro::parts::{
    Axis, CHAIN, Gathered, Indices, Lanes, Line, Members, Plain, Scaled, Walk,
};
use crate::micro::reduce::Winners;
use crate::micro::{Core, ScalarCore, dispatch};
use crate::plan::{Machine, MatVecPlan, ShapeMismatch, plan_lanes, plan_sum_except, require};
use crate::spec::Op;
use crate::target::HAS_VFP;
use crate::view::Layout;
use crate::{Backend, Reduce, View, ViewMut};

/// Up to this length, gathering a member of many lanes costs less than reducing each register.
const SHORT_LANE: usize = 16;

/// `out` = the sums of `x` along `axis`.
#[inline(never)]
pub fn sum<T: Lanes>(
    backend: Backend,
    x: &View<T>,
    axis: usize,
    out: &mut ViewMut<T>,
) -> Result<(), ShapeMismatch> {
    let (others, one) = (&mut Walk::new(), T::ONE);
    let Some((columns, step)) = plan_lanes(x.layout(), axis, out.layout(), others)? else {
        return Ok(());
    };
    let Axis { len: rows, strides: [row_step, y_step] } = *others.run();
    let plan = MatVecPlan { rows, columns, a_steps: [row_step, step], x_step: 0, y_step };
    for [from, to] in others.run_starts() {
        let (a, y) = (x.origin().wrapping_offset(from), out.origin().wrapping_offset(to));
        // SAFETY: a run of the other axes and the summed one make a matrix within `x`, and the same
        // run lies within `out`.
        unsafe {
            if columns > CHAIN
                || !fold_rows(Reduce::Sum, Line::new(a, step), columns, others.run(), y)
            {
                MatVec::at(backend, [a, &one], y, plan, Scaled::WRITE).run(backend);
            }
        }
    }
    Ok(())
}

/// `out[i]` = the sum of all of `x` at index `i` of axis `kept`.
#[inline(always)]
pub fn sum_except<T: Lanes>(
    backend: Backend,
    x: &View<T>,
    kept: usize,
    out: &mut ViewMut<T>,
) -> Result<(), ShapeMismatch> {
    let (others, one) = (&mut Walk::new(), T::ONE);
    let Some(plan) = plan_sum_except(x.layout(), kept, out.layout(), others)? else {
        return Ok(());
    };
    let sums = MatVec::at(backend, [x.origin(), &one], out.origin(), plan, Scaled::WRITE);
    // SAFETY: the kept axis and a run of the others make a matrix within `x`, and `out` has an
    // element for each of its rows.
    unsafe {
        if others.is_single_run() {
            sums.run(backend);
        } else {
            sums.by_regions(&mut |rows, long_sums| {
                for [start] in others.run_starts() {
                    let mut run = sums;
                    run.a = run.a.shifted(start);
                    run.add_to(backend, rows, long_sums);
                }
            });
        }
    }
    Ok(())
}

/// The least of each lane for [`Reduce::Min`], and otherwise the greatest.
#[inline(always)]
pub fn extremes<T: Lanes>(
    backend: Backend,
    x: &View<T>,
    axis: usize,
    reduce: Reduce,
    out: &mut ViewMut<T>,
) -> Result<(), ShapeMismatch> {
    let sign = if reduce == Reduce::Min { -T::ZERO } else { T::ZERO };
    let pass =
        Winners { x: x.origin(), sign, values: out.origin(), indices: core::ptr::null_mut() };
    // SAFETY: the pass points at these views.
    unsafe { find::<T, true>(backend, pass, x.layout(), axis, out.layout()) }
}

#[inline(always)]
pub fn argmax<T: Lanes>(
    backend: Backend,
    x: &View<T>,
    axis: usize,
    out: &mut ViewMut<u32>,
) -> Result<(), ShapeMismatch> {
    let pass = Winners {
        x: x.origin(),
        sign: T::ZERO,
        values: core::ptr::null_mut(),
        indices: out.origin(),
    };
    // SAFETY: the pass points at these views.
    unsafe { find::<T, false>(backend, pass, x.layout(), axis, out.layout()) }
}

/// # Safety
/// - With `FOLDS`, the pass writes values.
/// - `x` and `out` are the layouts of the views that `pass` points at, and `out` is a mutable one.
#[inline(never)]
unsafe fn find<T: Lanes, const FOLDS: bool>(
    backend: Backend,
    pass: Winners<T>,
    x: &Layout,
    axis: usize,
    out: &Layout,
) -> Result<(), ShapeMismatch> {
    let others = &mut Walk::new();
    let Some((len, step)) = plan_lanes(x, axis, out, others)? else { return Ok(()) };
    require(len > 0)?;
    let reduce = if pass.sign.is_sign_negative() { Reduce::Min } else { Reduce::Max };
    // SAFETY: the one run of the others and the lanes make a matrix within `x`.
    let fold =
        || unsafe { fold_rows(reduce, Line::new(pass.x, step), len, others.run(), pass.values) };
    if FOLDS && others.is_single_run() && fold() {
        return Ok(());
    }
    let machine = Machine::of::<T>(backend);
    if machine.lanes() > 1 && others.run().len >= 4 && (step != 1 || len <= SHORT_LANE) {
        let (groups, members) = (*others.run(), Axis { len, strides: [step] });
        for [from, to] in others.run_starts() {
            let shifted = Winners {
                x: pass.x.wrapping_offset(from),
                values: if FOLDS { pass.values.wrapping_offset(to) } else { pass.values },
                indices: pass.indices.wrapping_offset(to),
                ..pass
            };
            // SAFETY: a run of the other axes and the lanes make a matrix within `x`, and the same run
            // lies within `out`.
            dispatch!(machine.for_width(groups.len).backend, |simd| unsafe {
                shifted.sweep(simd, groups, members)
            });
        }
        return Ok(());
    }
    let members = Members {
        indptr: &[],
        len,
        indices: Indices::POSITIONS,
        steps: [step, 0],
        adjoin: step == 1,
    };
    // SAFETY: the members are one axis of `x`, and the walk covers its others and `out`.
    unsafe { for_each_group(backend, pass, &members, others) };
    Ok(())
}

/// Reduces `len` rows as the edges of one node, if the core has a loop for that and their `run` adjoins.
///
/// # Safety
/// - Each row starts the run in its first operand, and `out` in its second, which is writable.
#[inline(always)]
unsafe fn fold_rows<T: Lanes>(
    reduce: Reduce,
    rows: Line<T>,
    len: usize,
    run: &Axis<2>,
    out: *mut T,
) -> bool {
    let Some(end) = u32::try_from(len).ok().filter(|_| HAS_VFP && run.is_unit()) else {
        return false;
    };
    let (lhs, indptr) = (Gathered { rows, indices: Indices::POSITIONS }, &[0, end]);
    let job = Aggregation {
        op: Op::Copy,
        reduce,
        indptr: indptr.as_ptr(),
        edge_ids: Indices::POSITIONS,
        lhs,
        rhs: lhs,
        out: Line::new(out, 0),
        arg: Line::NONE,
        prefetch_end: 0,
        finish: Plain::WRITE,
    };
    // SAFETY: each position is a row, and the columns are the run.
    unsafe { ScalarCore.fold(&job, Nodes { first: 0, indptr }, run.len) }
}
