//! Axes whose values are a function of their index.

use super::parts::*;
use crate::element::Real;
use crate::target::HAS_SIMD;

/// `line[i] = value(i)`, in a plain loop that the compiler vectorises.
///
/// # Safety
/// - `line` is writable for `len` elements.
#[inline(always)]
pub unsafe fn tabulate_line<T>(simd: impl Isa, line: Line<T>, len: u32, value: impl Fn(u32) -> T) {
    debug_assert!(len <= 1 || line.step != 0);
    // SAFETY: each index is below `len`.
    enter!(simd, unsafe {
        if HAS_SIMD && line.step == 1 {
            for index in 0..len {
                *line.first.add(index as usize) = value(index);
            }
        } else {
            let bursts = if !HAS_SIMD && line.step == 1 { len / 4 } else { 0 };
            for first in (0..bursts).map(|burst| 4 * burst) {
                let values = [value(first), value(first + 1), value(first + 2), value(first + 3)];
                line.first.add(first as usize).cast::<[T; 4]>().write(values);
            }
            for index in 4 * bursts..len {
                *line.at(index as usize) = value(index);
            }
        }
    });
}

/// The function that gives `len` values from `start` to `stop`.
#[inline(always)]
pub fn even_steps<T: Real>([start, stop]: [T; 2], len: u32) -> impl Fn(u32) -> T + Copy {
    let last = len.saturating_sub(1);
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
    move |index| {
        let (end, steps, scale) = if index < from_stop {
            (start, index, scale)
        } else {
            (stop, last.wrapping_sub(index), -scale)
        };
        if steps == 0 { end } else { end + T::from_u32(steps) / divisor * scale }
    }
}
