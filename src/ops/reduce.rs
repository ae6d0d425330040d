//! Reductions along an axis.

use crate::error::check_count;
use crate::kernel::{Op, dense};
use crate::view::Layout;
use crate::{Backend, Error, Float, Reduce, Shape, View, ViewMut};

/// The sum, mean, min or max of each lane along `axis`. An empty lane gives 0.
///
/// # Errors
/// If there is no such axis, or `out` does not have the shape of `x` without it.
///
/// ```
/// use kernlet::{Backend, Reduce, View, reduce_axis};
///
/// let (x, mut sums) = (View::new(&[1.0f32, 2.0, 30.0, 40.0], &[2, 2])?, [0.0; 2]);
/// reduce_axis(Backend::detect(), x, 0, Reduce::Sum, (&mut sums).into())?;
/// assert_eq!(sums, [31.0, 42.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn reduce_axis<T: Float>(
    backend: Backend,
    x: View<T>,
    axis: usize,
    reduce: Reduce,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run(backend, &x, axis, reduce, &mut out)
}

/// The index of the greatest element of each lane along `axis`: the first NaN, or else the first
/// of equals. An empty lane gives `u32::MAX`.
///
/// # Errors
/// As for [`reduce_axis`], or if a lane has 2³² − 1 elements or more.
///
/// ```
/// use kernlet::{Backend, View, argmax};
///
/// let (logits, mut classes) = (View::new(&[1.0f32, 2.0, 5.0, 5.0], &[2, 2])?, [0; 2]);
/// argmax(Backend::detect(), logits, 1, (&mut classes).into())?;
/// assert_eq!(classes, [1, 0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn argmax<T: Float>(
    backend: Backend,
    x: View<T>,
    axis: usize,
    mut out: ViewMut<u32>,
) -> Result<(), Error> {
    run_argmax(backend, &x, axis, &mut out)
}

/// The shape of `out` in [`reduce_axis`] and [`argmax`].
///
/// # Errors
/// If there is no such axis.
pub fn reduce_axis_shape<T>(x: View<T>, axis: usize) -> Result<Shape, Error> {
    output_shape(x.layout(), axis)
}

pub(crate) fn output_shape(x: &Layout, axis: usize) -> Result<Shape, Error> {
    x.axis(axis).map(|_| x.without_axis(axis).0)
}

pub(crate) fn run<T: Float>(
    backend: Backend,
    x: &View<T>,
    axis: usize,
    reduce: Reduce,
    out: &mut ViewMut<T>,
) -> Result<(), Error> {
    let len = check(x.layout(), axis, out.layout())?;
    match reduce {
        Reduce::Min | Reduce::Max if len > 0 => {
            T::extremes(backend, x, axis, reduce == Reduce::Min, out)
        }
        _ => T::sum_along(backend, x, axis, out),
    }
    if reduce == Reduce::Mean && len > 0 {
        T::binary(backend, Op::Div, None, &View::scalar(&T::from_count(len)), out);
    }
    Ok(())
}

pub(crate) fn run_argmax<T: Float>(
    backend: Backend,
    x: &View<T>,
    axis: usize,
    out: &mut ViewMut<u32>,
) -> Result<(), Error> {
    match check_argmax(x.layout(), axis, out.layout())? {
        0 => dense::copy_same(Backend::SCALAR, &View::scalar(&u32::MAX), out),
        _ => T::argmax(backend, x, axis, out),
    }
    Ok(())
}

/// Returns the length of a lane.
#[inline(never)]
pub(crate) fn check(x: &Layout, axis: usize, out: &Layout) -> Result<usize, Error> {
    out.check_shape("out", &output_shape(x, axis)?)?;
    Ok(x.axis(axis)?.0)
}

pub(crate) fn check_argmax(x: &Layout, axis: usize, out: &Layout) -> Result<usize, Error> {
    let len = check(x, axis, out)?;
    check_count("x", if out.is_empty() { 0 } else { len })?;
    Ok(len)
}
