//! Reductions along an axis.

use super::compiled;
use crate::micro::elementwise::DivideBy;
use crate::{Backend, Error, Float, Reduce, Shape, View, ViewMut, run, spec};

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
    run_reduce_axis(backend, &x, axis, reduce, &mut out)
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
    spec::reduce::output_shape(x.layout(), axis)
}

compiled!(
    pub(crate) fn run_reduce_axis<T: Float>(
        backend: Backend,
        x: &View<T>,
        axis: usize,
        reduce: Reduce,
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        let len = spec::reduce::check(x.layout(), axis, out.layout())?;
        match reduce {
            Reduce::Min | Reduce::Max if len > 0 => {
                Ok(run::reduce::extremes(backend, x, axis, reduce, out)?)
            }
            _ => run::reduce::sum(backend, x, axis, out),
        }?;
        if reduce != Reduce::Mean || len == 0 {
            return Ok(());
        }
        Ok(run::elementwise::map(backend, DivideBy(T::from_count(len)), [out], [])?)
    }

    pub(crate) fn run_argmax<T: Float>(
        backend: Backend,
        x: &View<T>,
        axis: usize,
        out: &mut ViewMut<u32>,
    ) -> Result<(), Error> {
        if spec::reduce::check_argmax(x.layout(), axis, out.layout())? > 0 {
            return Ok(run::reduce::argmax(backend, x, axis, out)?);
        }
        run::elementwise::fill(Backend::SCALAR, u32::MAX, out);
        Ok(())
    }
);
