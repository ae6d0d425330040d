//! Axes whose values are a function of their index.

use super::parts::{Isa, Line, enter};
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

/// Values that count from one end of a span.
#[derive(Clone, Copy)]
pub struct Steps<T> {
    pub end: T,
    pub step: T,
    /// Unless the step is exact enough alone, it is a whole span, and this its number of steps.
    pub divisor: Option<T>,
}

impl<T: Real> Steps<T> {
    /// From `start` and from `stop`, and how many of the `last + 1` values count from `start`.
    #[inline(always)]
    pub fn between([start, stop]: [T; 2], last: u32) -> ([Self; 2], u32) {
        let (count, span) = (T::from_u32(last.max(1)), stop - start);
        // NumPy computes in f64, so f64 follows it step by step. An f32 stays close to that by
        // counting from the nearer end, as must a span that overflows.
        let follows_numpy = !T::IS_SINGLE && span.is_finite();
        let (step, divisor) = match span / count {
            _ if !span.is_finite() => (stop * T::HALF - start * T::HALF, Some(count * T::HALF)),
            step if follows_numpy && step != T::ZERO => (step, None),
            step if step >= T::LEAST_NORMAL || -step >= T::LEAST_NORMAL => (step, None),
            _ => (span, Some(count)),
        };
        let ends = [Self { end: start, step, divisor }, Self { end: stop, step: -step, divisor }];
        (ends, if follows_numpy { last.max(1) } else { last / 2 + 1 })
    }
}
