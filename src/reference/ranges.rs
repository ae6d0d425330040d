//! Evenly spaced values.

use super::elements::tabulate;
use crate::{Error, Float, Number, ViewMut, spec};

/// The definition of [`linspace`](crate::linspace): NumPy's steps in `f64`, and steps from the nearer end
/// in `f32`. Where a step underflows or the span overflows, they are fractions of the span.
pub fn linspace<T: Float>(start: T, stop: T, mut out: ViewMut<T>) -> Result<(), Error> {
    spec::ranges::check_linspace(start, stop, out.layout())?;
    let (last, span) = (out.len().saturating_sub(1), stop - start);
    let fraction = |steps| T::from_count(steps) / T::from_count(last);
    let (step, follows_numpy) = (span / T::from_count(last), !T::IS_SINGLE && span.is_finite());
    let is_normal = step >= T::LEAST_NORMAL || -step >= T::LEAST_NORMAL;
    let part = |steps| match () {
        () if !span.is_finite() => fraction(2 * steps) * (stop * T::HALF - start * T::HALF),
        () if is_normal || (follows_numpy && step != T::ZERO) => T::from_count(steps) * step,
        () => fraction(steps) * span,
    };
    tabulate(&mut out, |index| match index[0] {
        0 => start,
        at if at == last => stop,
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
