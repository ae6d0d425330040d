//! Evenly spaced values, for the axes of a grid.

use super::compiled;
use crate::error::check_count;
use crate::{Backend, Error, Float, Number, ViewMut, run, spec};

/// Fills the one axis of `out` evenly from `start` to `stop`: NumPy's `linspace`.
///
/// Both ends are exact, and the rest within 2 ulp of the larger end of NumPy's values. A single
/// element is `start`.
///
/// # Errors
/// Unless both ends are finite, and `out` has one axis, shorter than 2³² − 1.
///
/// ```
/// let mut axis = [0.0f32; 5];
/// kernlet::linspace(kernlet::Backend::detect(), -1.0, 1.0, (&mut axis).into())?;
/// assert_eq!(axis, [-1.0, -0.5, 0.0, 0.5, 1.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn linspace<T: Float>(
    backend: Backend,
    start: T,
    stop: T,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_linspace(backend, [start, stop], &mut out)
}

/// `out[i] = start + i · step`. [`arange_len`] gives the length that reaches a `stop`.
///
/// # Errors
/// Unless the last value is finite and fits the type, and `out` has one axis, shorter than 2³² − 1.
///
/// ```
/// use kernlet::{Backend, arange, arange_len};
///
/// let mut axis = [0; 4];
/// assert_eq!(arange_len(10, 0, -3)?, axis.len());
/// arange(Backend::detect(), 10, -3, (&mut axis).into())?;
/// assert_eq!(axis, [10, 7, 4, 1]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn arange<N: Number>(
    backend: Backend,
    start: N,
    step: N,
    mut out: ViewMut<N>,
) -> Result<(), Error> {
    run_arange(backend, start, step, &mut out)
}

/// The length of NumPy's `arange(start, stop, step)`, computed in the type of its arguments. In
/// floats, rounding can make the last value reach `stop`, as it does in NumPy.
///
/// # Errors
/// If `step` is 0, a value is not finite, or the length is 2³² − 1 or more.
pub fn arange_len<N: Number>(start: N, stop: N, step: N) -> Result<usize, Error> {
    let domain = "finite and not 0, over a finite span";
    let steps =
        start.steps_before(stop, step).ok_or(Error::OutOfDomain { operand: "step", domain })?;
    let len = usize::try_from(steps).unwrap_or(usize::MAX);
    check_count("out", len).map(|()| len)
}

#[inline(always)]
pub(crate) fn run_arange<N: Number>(
    backend: Backend,
    start: N,
    step: N,
    out: &mut ViewMut<N>,
) -> Result<(), Error> {
    spec::ranges::check_arange(start, step, out.layout())?;
    Ok(run::ranges::tabulate(backend, out, move |index| start.stepped(step, index))?)
}

compiled!(
    pub(crate) fn run_linspace<T: Float>(
        backend: Backend,
        ends: [T; 2],
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        spec::ranges::check_linspace(ends[0], ends[1], out.layout())?;
        Ok(run::ranges::linspace(backend, ends, out)?)
    }
);
