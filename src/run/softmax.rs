//! Softmax and its gradient, as passes over groups.

use super::elementwise::Place;
use crate::micro::parts::{CHAIN, Lanes, Members, Pass, Walk, rows_before_hub, walk_groups};
use crate::micro::softmax::{Exp, LogSoftmax, Softmax, SoftmaxGradient, WholeSoftmax};
use crate::micro::{Core, ScalarCore, dispatch};
use crate::plan::{Machine, ShapeMismatch, choose_lanes, plan_groups};
use crate::spec::Over;
use crate::target::{HAS_ROOM, HAS_SIMD, HAS_VFP};
use crate::{Backend, View, ViewMut};

/// Without `x`, `out` takes its place.
#[inline(never)]
pub fn forward<T: Lanes>(
    backend: Backend,
    over: Over,
    x: Option<&View<T>>,
    out: &mut ViewMut<T>,
) -> Result<(), ShapeMismatch> {
    let (others, from) = (&mut Walk::new(), unless_copied(backend, x, out)?.map(Place::input));
    let layouts = [out.layout(), from.map_or(out.layout(), |from| from.layout)];
    let Some(members) = plan_groups(over, layouts, others)? else { return Ok(()) };
    let to = out.origin();
    let origins = [to, from.map_or(to, |from| from.origin)];
    // SAFETY: the plan is that of these views, of which the first is a mutable one.
    unsafe {
        normalise_groups(backend, origins, &members, others, || {
            super::elementwise::map(backend, Exp, [out], [])
        })
    }
}

/// Without `x`, `out` takes its place.
#[inline(never)]
pub fn logarithms<T: Lanes>(
    backend: Backend,
    axis: usize,
    x: Option<&View<T>>,
    out: &mut ViewMut<T>,
) -> Result<(), ShapeMismatch> {
    let x = unless_copied(backend, x, out)?;
    let (out, others) = (Place::output(out), &mut Walk::new());
    let places = [out, Place::input_or(x, out)];
    if let Some(members) = plan_groups(Over::Axis(axis), places.map(|place| place.layout), others)?
    {
        let pass = LogSoftmax(places.map(|place| place.origin));
        // SAFETY: the plan is that of these places, of which the first is a mutable view.
        unsafe { for_each_group(backend, pass, &members, others) }
    }
    Ok(())
}

/// An input that would keep the lanes out of the output's neighbours is copied there, and is then `None`.
#[inline(always)]
fn unless_copied<'a, 'b, T: Lanes>(
    backend: Backend,
    input: Option<&'a View<'b, T>>,
    out: &mut ViewMut<T>,
) -> Result<Option<&'a View<'b, T>>, ShapeMismatch> {
    let has_lanes = Machine::of::<T>(backend).lanes() > 1;
    let leaps = |(&step, &out_step): (&isize, &isize)| out_step == 1 && step != 1;
    match input {
        Some(x)
            if has_lanes && x.layout().strides().iter().zip(out.layout().strides()).any(leaps) =>
        {
            super::elementwise::copy(backend, x, out).map(|()| None)
        }
        _ => Ok(input),
    }
}

/// Writes the softmax of the second of `origins` to the first. `exponentiate` maps all of that.
///
/// # Safety
/// - `others` and `members` together stay within both operands, and the first is writable.
#[inline(always)]
pub(super) unsafe fn normalise_groups<T: Lanes, E>(
    backend: Backend,
    origins: [*mut T; 2],
    members: &Members<2>,
    others: &Walk<2>,
    exponentiate: impl FnOnce() -> Result<(), E>,
) -> Result<(), E> {
    // SAFETY: the groups lie within both operands, and each pass writes only the first.
    unsafe {
        if !HAS_ROOM {
            for_each_group(backend, WholeSoftmax(origins), members, others);
            return Ok(());
        }
        for_each_group(backend, Softmax { origins, normalises: false }, members, others);
        exponentiate()?;
        for_each_group(backend, Softmax { origins, normalises: true }, members, others);
    }
    Ok(())
}

/// Without `grad_y`, `grad_x` takes its place.
#[inline(never)]
pub fn backward<T: Lanes>(
    backend: Backend,
    over: Over,
    y: &View<T>,
    grad_y: Option<&View<T>>,
    grad_x: &mut ViewMut<T>,
) -> Result<(), ShapeMismatch> {
    let grad_y = unless_copied(backend, grad_y, grad_x)?;
    let (out, others) = (Place::output(grad_x), &mut Walk::new());
    let places = [out, Place::input(y), Place::input_or(grad_y, out)];
    if let Some(members) = plan_groups(over, places.map(|place| place.layout), others)? {
        let origins = places.map(|place| place.origin);
        // SAFETY: the plan is that of these places, of which the first is a mutable view.
        unsafe {
            if !(HAS_VFP && backward_by_core(origins, &members, others)) {
                for_each_group(backend, SoftmaxGradient(origins), &members, others)
            }
        }
    }
    Ok(())
}

/// Returns false, having done nothing, unless the core has a loop for these groups.
///
/// # Safety
/// - `others` and `members` together stay within the operands of a [`SoftmaxGradient`].
#[inline(always)]
unsafe fn backward_by_core<T: Lanes>(
    mut origins: [*mut T; 3],
    members: &Members<3>,
    others: &Walk<3>,
) -> bool {
    let one = [0, u32::try_from(members.len).unwrap_or(u32::MAX)];
    let (indptr, rows) =
        (if members.indptr.len() < 2 { &one[..] } else { members.indptr }, others.run());
    members.adjoin
        && others.is_single_run()
        && rows_before_hub(indptr, CHAIN) + 1 == indptr.len()
        && (0..rows.len).all(|_| {
            // SAFETY: each address starts the members in the next row, and no group is a hub.
            let has_loop = unsafe { ScalarCore.softmax_gradient(origins, indptr) };
            rows.step(&mut origins, 1);
            has_loop
        })
}

/// Applies `pass` to each group that has members, at each element of `others`.
///
/// # Safety
/// - `others` and `members` together stay within the pass's operands.
#[inline(always)]
pub(super) unsafe fn for_each_group<T: Lanes, const N: usize>(
    backend: Backend,
    pass: impl Pass<T, N>,
    members: &Members<N>,
    others: &Walk<N>,
) {
    let (backend, along) = choose_lanes(Machine::of::<T>(backend), members, others);
    // SAFETY: the plan lets lanes go only where elements adjoin.
    dispatch!(backend, |simd| unsafe {
        if const { HAS_SIMD } && along {
            walk_groups::<_, _, N, true>(simd, pass, members, others)
        } else {
            walk_groups::<_, _, N, false>(simd, pass, members, others)
        }
    })
}
