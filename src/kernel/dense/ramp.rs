//! Axes whose values are a function of their index.

use super::Line;
use crate::element::Real;
use crate::kernel::arch::{HAS_SIMD, Isa, dispatch};
use crate::{Backend, ViewMut};

/// `out[i] = value(i)` along the first axis, in a plain loop that the compiler vectorises.
#[inline(always)]
pub fn tabulate<T: Copy>(backend: Backend, out: &mut ViewMut<T>, value: impl Fn(u32) -> T + Copy) {
    let Some((len, step)) = out.layout().axis(0).ok().filter(|_| !out.is_empty()) else { return };
    let line = Line::new(out.origin(), step);
    dispatch!(backend, |simd| simd.enter(
        #[inline(always)]
        // SAFETY: each index is below the length of the axis.
        move || unsafe {
            if HAS_SIMD && step == 1 {
                for index in 0..len as u32 {
                    *line.first.add(index as usize) = value(index);
                }
            } else {
                for index in 0..len as u32 {
                    *line.at(index as usize) = value(index);
                }
            }
        }
    ));
}

pub fn linspace<T: Real>(backend: Backend, start: T, stop: T, out: &mut ViewMut<T>) {
    let last = (out.len() as u32).saturating_sub(1);
    let (mut divisor, mut scale) = (T::from_u32(last.max(1)), stop - start);
    // NumPy computes in f64, so f64 follows it step by step. An f32 stays close to that by
    // counting from the nearer end, as must a span that overflows.
    let mut from_stop = last / 2 + 1;
    if !scale.is_finite() {
        (divisor, scale) = (divisor * T::HALF, stop * T::HALF - start * T::HALF);
    } else if size_of::<T>() == 8 {
        from_stop = last.max(1);
        if scale / divisor != T::ZERO {
            (divisor, scale) = (T::ONE, scale / divisor);
        }
    }
    tabulate(backend, out, move |index| {
        let (end, steps, scale) = if index < from_stop {
            (start, index, scale)
        } else {
            (stop, last.wrapping_sub(index), -scale)
        };
        if steps == 0 { end } else { end + T::from_u32(steps) / divisor * scale }
    });
}
