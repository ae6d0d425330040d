//! Evenly spaced values, for the axes of a grid.

use crate::error::{check_count, check_domain};
use crate::kernel::dense::tabulate;
use crate::view::Layout;
use crate::{Backend, Error, Float, Number, ViewMut};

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
    check_linspace(start, stop, out.layout())?;
    T::linspace(backend, start, stop, &mut out);
    Ok(())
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

pub(crate) fn run_arange<N: Number>(
    backend: Backend,
    start: N,
    step: N,
    out: &mut ViewMut<N>,
) -> Result<(), Error> {
    check_arange(start, step, out.layout())?;
    tabulate(backend, out, move |index| start.stepped(step, index));
    Ok(())
}

pub(crate) fn check_arange<N: Number>(start: N, step: N, out: &Layout) -> Result<(), Error> {
    let last = axis_len(out)?.saturating_sub(1);
    check_domain(start.can_step(step, last), "start + i · step", "finite and within its type")
}

pub(crate) fn check_linspace<T: Float>(start: T, stop: T, out: &Layout) -> Result<(), Error> {
    axis_len(out)?;
    check_domain(start.is_finite(), "start", "finite")?;
    check_domain(stop.is_finite(), "stop", "finite")
}

fn axis_len(out: &Layout) -> Result<u32, Error> {
    let [len] = out.lens("out")?;
    check_count("out", len).map(|()| len as u32)
}
