//! One grid: a copy of its input, which moves along one axis alone.

use crate::micro::dispatch;
use crate::micro::elementwise::{copy_panel, repeat_words};
use crate::micro::parts::Walk;
use crate::plan::{ShapeMismatch, require};
use crate::view::Axes;
use crate::{Backend, View, ViewMut};

/// `input` has at most one axis, which runs along `axis` of `out`.
#[inline(always)]
pub fn fill<T: Copy>(
    backend: Backend,
    input: &View<T>,
    axis: usize,
    out: &mut ViewMut<T>,
) -> Result<(), ShapeMismatch> {
    require(input.shape().len() <= 1 && out.shape().get(axis) == Some(&input.len()))?;
    let (input, origin) = ((input.origin(), input.layout().stride(0)), out.origin());
    // SAFETY: the input is as long as that axis, and a mutable view overlaps no other.
    unsafe { fill_unchecked(backend, input, axis, (origin, out.layout().axes())) };
    Ok(())
}

/// # Safety
/// - `origin` and `grid` are those of a mutable view.
/// - `from` starts as many elements as `axis` has, which are `step` apart and none of the grid's.
#[inline(never)]
pub unsafe fn fill_unchecked<T: Copy>(
    backend: Backend,
    (from, step): (*const T, isize),
    axis: usize,
    (origin, grid): (*mut T, Axes),
) {
    if grid.lens.contains(&0) {
        return;
    }
    let (lens, walk) = (grid.lens.get(axis..).unwrap_or(&[]), &mut Walk::<2>::new());
    walk.plan_any_order(grid.lens, &[grid, Axes { lens, strides: &[step] }]);
    for [to, at] in walk.panel_starts() {
        let origins = (from.wrapping_offset(at), origin.wrapping_offset(to));
        let axes = [walk.run(), walk.rows()];
        // SAFETY: the walk stays within both, and the input has a stride for only one of its axes.
        unsafe {
            if !repeat_words(origins, axes) {
                dispatch!(backend, |simd| copy_panel(simd, origins, axes, core::convert::identity));
            }
        }
    }
}
