//! One axis needs no plan.

use crate::element::Real;
use crate::micro::dispatch;
use crate::micro::ranges::{Steps, tabulate_line};
use crate::plan::ShapeMismatch;
use crate::{Backend, ViewMut};

/// `out[i] = value(i)`.
#[inline(always)]
pub fn tabulate<T: Copy>(
    backend: Backend,
    out: &mut ViewMut<T>,
    value: impl Fn(u32) -> T + Copy,
) -> Result<(), ShapeMismatch> {
    let &[len] = out.shape() else { return Err(ShapeMismatch) };
    // SAFETY: the line is the one axis of a mutable view.
    dispatch!(backend, |simd| unsafe { tabulate_line(simd, out.rows(), len as u32, value) });
    Ok(())
}

#[inline(always)]
pub fn linspace<T: Real>(
    backend: Backend,
    ends: [T; 2],
    out: &mut ViewMut<T>,
) -> Result<(), ShapeMismatch> {
    let &[len] = out.shape() else { return Err(ShapeMismatch) };
    let Some(last) = (len as u32).checked_sub(1) else { return Ok(()) };
    let (line, (steps, middle)) = (out.rows(), Steps::between(ends, last));
    let parts = [(0, middle, 0, 1), (middle, last + 1 - middle, last.wrapping_sub(middle), !0)];
    // SAFETY: the two parts cover the one axis of a mutable view, which is not empty.
    unsafe {
        for (&Steps { end, step, divisor }, &(at, len, first, way)) in steps.iter().zip(&parts) {
            let part = line.skip(at as usize);
            let count = move |index: u32| T::from_u32(first.wrapping_add(index.wrapping_mul(way)));
            match divisor {
                None => dispatch!(backend, |simd| tabulate_line(simd, part, len, move |index| {
                    end + count(index) * step
                })),
                Some(divisor) => (0..len).for_each(|index| {
                    *part.at(index as usize) = end + count(index) / divisor * step;
                }),
            }
        }
        // Adding no steps would lose the sign of a zero.
        *line.at(last as usize) = ends[1];
        *line.first = ends[0];
    }
    Ok(())
}
