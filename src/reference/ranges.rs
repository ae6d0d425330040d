//! Evenly spaced values.

use super::elements::tabulate;
use crate::{Error, Float, Number, ViewMut, spec};

/// The definition of [`linspace`](crate::linspace): NumPy's steps in `f64`, and in `f32` or over a
/// span that overflows, fractions of the span from the nearer end.
pub fn linspace<T: Float>(start: T, stop: T, mut out: ViewMut<T>) -> Result<(), Error> {
    spec::ranges::check_linspace(start, stop, out.layout())?;
    let (last, span) = (out.len().saturating_sub(1), stop - start);
    let fraction = |steps| T::from_count(steps) / T::from_count(last);
    let part = |steps| {
        let half_span = stop * T::HALF - start * T::HALF;
        if span.is_finite() { fraction(steps) * span } else { fraction(2 * steps) * half_span }
    };
    let (step, follows_numpy) =
        (span / T::from_count(last), size_of::<T>() == 8 && span.is_finite());
    tabulate(&mut out, |index| match index[0] {
        0 => start,
        at if at == last => stop,
        at if follows_numpy && step != T::ZERO => start + T::from_count(at) * step,
        at if follows_numpy || at <= last / 2 => start + part(at),
        at => stop - part(last - at),
    });
    Ok(())
}

/// The definition of [`arange`](crate::arange).
pub fn arange<N: Number>(start: N, step: N, mut out: ViewMut<N>) -> Result<(), Error> {
    spec::ranges::check_arange(start, step, out.layout())?;
    tabulate(&mut out, |index| start.stepped(step, index[0] as u32));
    Ok(())
}
