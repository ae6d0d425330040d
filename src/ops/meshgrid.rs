//! Coordinate grids from their axes.

use super::compiled;
use crate::{
    Backend, Error, Float, Indexing, Stack, View, ViewMut, meshgrid_shape, meshgrid_stacked_shape,
    run, spec,
};

/// Fills `outputs[k]` with `inputs[k]`, repeated along the axes of all the other inputs.
///
/// There are 1 to 8 inputs, each with one axis, or with none and so of length 1.
///
/// # Errors
/// If the inputs are not so, or there is not one output of the [grid's shape](meshgrid_shape) for
/// each of them.
///
/// ```
/// use kernlet::{Backend, Indexing, View, ViewMut, meshgrid};
///
/// let inputs = [View::from(&[1, 2]), View::from(&[7, 8, 9])];
/// let (mut rows, mut columns) = ([0; 6], [0; 6]);
/// let outputs = &mut [ViewMut::new(&mut rows, &[2, 3])?, ViewMut::new(&mut columns, &[2, 3])?];
/// meshgrid(Backend::detect(), &inputs, Indexing::Ij, outputs)?;
/// assert_eq!((rows, columns), ([1, 1, 1, 2, 2, 2], [7, 8, 9, 7, 8, 9]));
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn meshgrid<T: Copy>(
    backend: Backend,
    inputs: &[View<T>],
    indexing: Indexing,
    outputs: &mut [ViewMut<T>],
) -> Result<(), Error> {
    spec::meshgrid::check_outputs(inputs, indexing, outputs)?;
    for (which, (input, out)) in inputs.iter().zip(outputs).enumerate() {
        run::meshgrid::fill(backend, input, indexing.axis(which, inputs.len()), out)?;
    }
    Ok(())
}

/// A [`meshgrid`] of up to 7 inputs into one output, with an axis more for the coordinate.
///
/// # Errors
/// As for [`meshgrid`], with the shape of [`meshgrid_stacked_shape`].
///
/// ```
/// use kernlet::{Backend, Indexing, Stack, View, ViewMut, meshgrid_stacked};
///
/// let inputs = [View::from(&[1, 2]), View::from(&[7, 8])];
/// let mut points = [0; 8];
/// let out = ViewMut::new(&mut points, &[2, 2, 2])?;
/// meshgrid_stacked(Backend::detect(), &inputs, Indexing::Xy, Stack::Last, out)?;
/// assert_eq!(points, [1, 7, 2, 7, 1, 8, 2, 8]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn meshgrid_stacked<T: Copy>(
    backend: Backend,
    inputs: &[View<T>],
    indexing: Indexing,
    stack: Stack,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    out.layout().check_shape("out", &meshgrid_stacked_shape(inputs, indexing, stack)?)?;
    for (which, input) in inputs.iter().enumerate() {
        let mut grid = out.reborrow().select(stack.axis(inputs.len()), which)?;
        run::meshgrid::fill(backend, input, indexing.axis(which, inputs.len()), &mut grid)?;
    }
    Ok(())
}

/// The grids of [`meshgrid`] as broadcast views of the inputs, which take no memory.
///
/// # Errors
/// As for [`meshgrid_shape`], or if a grid would have more than `isize::MAX` elements.
///
/// ```
/// use kernlet::{Indexing, View, meshgrid_views};
///
/// let [x, y] = meshgrid_views([View::from(&[1, 2]), View::from(&[7, 8, 9])], Indexing::Xy)?;
/// assert_eq!((x.shape(), x.get(&[2, 1]), y.get(&[2, 1])), (&[3, 2][..], Some(&2), Some(&9)));
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn meshgrid_views<T, const N: usize>(
    mut inputs: [View<'_, T>; N],
    indexing: Indexing,
) -> Result<[View<'_, T>; N], Error> {
    let shape = meshgrid_shape(&inputs, indexing)?;
    for (which, input) in inputs.iter_mut().enumerate() {
        input.lay_along(indexing.axis(which, N), N);
        *input = input.broadcast_to(&shape)?;
    }
    Ok(inputs)
}

/// The gradient of input number `which` of a [`meshgrid`]: that of its grid, summed over the other
/// axes.
///
/// # Errors
/// If `grad_grid` has no axis `which`, or `grad_input` is not as long as that input.
///
/// ```
/// use kernlet::{Backend, Indexing, View, meshgrid_backward};
///
/// let grad_grid = View::new(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0], &[2, 3])?;
/// let mut grad = [0.0; 3];
/// meshgrid_backward(Backend::detect(), 1, Indexing::Ij, grad_grid, (&mut grad).into())?;
/// assert_eq!(grad, [5.0, 7.0, 9.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn meshgrid_backward<T: Float>(
    backend: Backend,
    which: usize,
    indexing: Indexing,
    grad_grid: View<T>,
    mut grad_input: ViewMut<T>,
) -> Result<(), Error> {
    run_meshgrid_backward(backend, which, indexing, &grad_grid, &mut grad_input)
}

#[cfg(feature = "capi")]
pub(crate) use run::meshgrid::fill_unchecked;

compiled!(
    pub(crate) fn run_meshgrid_backward<T: Float>(
        backend: Backend,
        which: usize,
        indexing: Indexing,
        grid: &View<T>,
        input: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        let axis = spec::meshgrid::check_backward(which, indexing, grid.layout(), input.layout())?;
        Ok(run::reduce::sum_except(backend, grid, axis, input)?)
    }
);
