//! The best few of each lane.

use super::compiled;
use crate::{Backend, Error, Extremum, Float, View, ViewMut, run, spec};

/// The k greatest or least of each lane along `axis`, best first, and their indices. k is the outputs'
/// length along that axis.
///
/// Ties go to the lower index, and NaN is the worst in either direction. It needs no scratch, and takes
/// O(n log k) on any input.
///
/// # Errors
/// If there is no such axis, k is more than its length, or an output has another length on any other.
///
/// ```
/// use kernlet::{Backend, Extremum, top_k};
///
/// let (x, mut values, mut indices) = ([3.0f32, 1.0, 3.0, 3.0], [0.0; 2], [0; 2]);
/// top_k(Backend::detect(), (&x).into(), 0, Extremum::Max, (&mut values).into(), (&mut indices).into())?;
/// assert_eq!((values, indices), ([3.0, 3.0], [0, 2]));
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn top_k<T: Float>(
    backend: Backend,
    x: View<T>,
    axis: usize,
    which: Extremum,
    mut values: ViewMut<T>,
    mut indices: ViewMut<u32>,
) -> Result<(), Error> {
    run_top_k(backend, &x, axis, which, &mut values, &mut indices)
}

compiled!(
    pub(crate) fn run_top_k<T: Float>(
        backend: Backend,
        x: &View<T>,
        axis: usize,
        which: Extremum,
        values: &mut ViewMut<T>,
        indices: &mut ViewMut<u32>,
    ) -> Result<(), Error> {
        spec::top_k::check(x.layout(), axis, values.layout(), indices.layout())?;
        Ok(run::top_k::select(backend, x, axis, which, values, indices)?)
    }
);
