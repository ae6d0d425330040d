//! Softmax and its gradient, as passes over groups.

use super::elementwise::Place;
use crate::micro::dispatch;
use crate::micro::gspmm::Nodes;
use crate::micro::parts::*;
use crate::micro::softmax::{Exp, LogSoftmax, Softmax, SoftmaxGradient, WholeSoftmax};
use crate::plan::{Machine, ShapeMismatch, choose_lanes, plan_groups};
use crate::spec::Over;
use crate::target::{HAS_ROOM, HAS_SIMD};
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
        let (pass, one) =
            (SoftmaxGradient(places.map(|place| place.origin)), [0, members.len as u32]);
        let indptr = if members.indptr.is_empty() { &one[..] } else { members.indptr };
        let are_short = || Nodes { first: 0, indptr }.before_hub().indptr.len() == indptr.len();
        if !HAS_ROOM
            && members.adjoin
            && others.is_single_run()
            && u32::try_from(members.len).is_ok()
            && are_short()
        {
            // SAFETY: the plan is that of these places, of which the first is a mutable view.
            unsafe { pass.of_neighbours(indptr, others.run()) };
            return Ok(());
        }
        // SAFETY: the plan is that of these places, of which the first is a mutable view.
        unsafe { for_each_group(backend, pass, &members, others) }
    }
    Ok(())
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
