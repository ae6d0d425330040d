//! Coordinate grids from their axes.

use crate::error::check_len;
use crate::kernel::dense::copy_same;
use crate::view::Layout;
use crate::{Backend, Error, Float, MAX_AXES, Shape, View, ViewMut};

/// Which axis of a grid each input runs along.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Indexing {
    /// Input `k` runs along axis `k`. Paddle always does this.
    Ij,
    /// As `Ij`, with the first two axes swapped if there are two. NumPy's default.
    Xy,
}

/// Where [`meshgrid_stacked`] puts the axis that counts the coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stack {
    /// One whole grid after another.
    First,
    /// A list of points.
    Last,
}

impl Indexing {
    /// The axis of input `which` among `count`, and also the input of that axis.
    pub(crate) fn axis(self, which: usize, count: usize) -> usize {
        if self == Self::Xy && count >= 2 && which < 2 { 1 - which } else { which }
    }
}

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
    check_outputs(inputs, indexing, outputs)?;
    for (which, (&(mut input), out)) in inputs.iter().zip(outputs).enumerate() {
        fill_grid(backend, &mut input, indexing.axis(which, inputs.len()), out);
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
    for (which, &(mut input)) in inputs.iter().enumerate() {
        let mut grid = out.reborrow().select(stack.axis(inputs.len()), which)?;
        fill_grid(backend, &mut input, indexing.axis(which, inputs.len()), &mut grid);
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
    let axis = check_backward(which, indexing, grad_grid.layout(), grad_input.layout())?;
    T::sum_except(backend, &grad_grid, axis, &mut grad_input);
    Ok(())
}

/// The shape of each grid of a [`meshgrid`].
///
/// # Errors
/// Unless there are 1 to 8 inputs, each with at most one axis.
pub fn meshgrid_shape<T>(inputs: &[View<T>], indexing: Indexing) -> Result<Shape, Error> {
    let mut shape = blank_grid(inputs.len())?;
    for (which, input) in inputs.iter().enumerate() {
        shape.set(indexing.axis(which, inputs.len()), input_len(input.layout())?);
    }
    Ok(shape)
}

/// The shape of the output of [`meshgrid_stacked`].
///
/// # Errors
/// Unless there are 1 to 7 inputs, each with at most one axis.
pub fn meshgrid_stacked_shape<T>(
    inputs: &[View<T>],
    indexing: Indexing,
    stack: Stack,
) -> Result<Shape, Error> {
    stack.applied_to(meshgrid_shape(inputs, indexing)?)
}

impl Stack {
    pub(crate) fn axis(self, count: usize) -> usize {
        if self == Self::First { 0 } else { count }
    }

    pub(crate) fn applied_to(self, grid: Shape) -> Result<Shape, Error> {
        let mut shape = if self == Self::First { Shape::vector(grid.len()) } else { grid };
        match self {
            Self::First => grid.iter().try_for_each(|&len| shape.push(len))?,
            Self::Last => shape.push(grid.len())?,
        }
        Ok(shape)
    }
}

/// A shape with an axis for each of `count` inputs.
pub(crate) fn blank_grid(count: usize) -> Result<Shape, Error> {
    match count {
        0 => Err(Error::TooShort { operand: "inputs", needed: 1, actual: 0 }),
        1..=MAX_AXES => Ok(Shape::ones(count)),
        actual => Err(Error::TooManyAxes { actual }),
    }
}

pub(crate) fn input_len(input: &Layout) -> Result<usize, Error> {
    match input.shape().len() {
        0 | 1 => Ok(input.len()),
        actual => Err(Error::WrongNdim { operand: "inputs", expected: 1, actual }),
    }
}

pub(crate) fn check_outputs<T>(
    inputs: &[View<T>],
    indexing: Indexing,
    outputs: &[ViewMut<T>],
) -> Result<(), Error> {
    let shape = meshgrid_shape(inputs, indexing)?;
    check_len("outputs", inputs.len(), outputs.len())?;
    outputs.iter().try_for_each(|out| out.layout().check_shape("outputs", &shape))
}

/// Leaves `input` reshaped.
pub(crate) fn fill_grid<T: Copy>(
    backend: Backend,
    input: &mut View<T>,
    axis: usize,
    out: &mut ViewMut<T>,
) {
    input.lay_along(axis, out.shape().len());
    copy_same(backend, input, out);
}

/// Returns the axis of the input.
pub(crate) fn check_backward(
    which: usize,
    indexing: Indexing,
    grad_grid: &Layout,
    grad_input: &Layout,
) -> Result<usize, Error> {
    let axis = indexing.axis(which, grad_grid.shape().len());
    let (len, _) = grad_grid.axis(axis)?;
    if len != 1 || !grad_input.shape().is_empty() {
        grad_input.check_vector("grad_input", len)?;
    }
    Ok(axis)
}
