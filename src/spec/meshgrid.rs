//! The layouts and shapes of coordinate grids.

use crate::error::check_len;
use crate::view::Layout;
use crate::{Error, MAX_AXES, Shape, View, ViewMut};

/// Which axis of a grid each input runs along.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Indexing {
    /// Input `k` runs along axis `k`. Paddle always does this.
    Ij,
    /// As `Ij`, with the first two axes swapped if there are two. NumPy's default.
    Xy,
}

/// Where [`meshgrid_stacked`](crate::meshgrid_stacked) puts the axis that counts the coordinates.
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

/// The shape of each grid of a [`meshgrid`](crate::meshgrid).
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

/// The shape of the output of [`meshgrid_stacked`](crate::meshgrid_stacked).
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

/// A shape with an axis for each of `count` inputs.
pub fn blank_grid(count: usize) -> Result<Shape, Error> {
    match count {
        0 => Err(Error::TooShort { operand: "inputs", needed: 1, actual: 0 }),
        1..=MAX_AXES => Ok(Shape::ones(count)),
        actual => Err(Error::TooManyAxes { actual }),
    }
}

pub fn input_len(input: &Layout) -> Result<usize, Error> {
    match input.shape().len() {
        0 | 1 => Ok(input.len()),
        actual => Err(Error::WrongNdim { operand: "inputs", expected: 1, actual }),
    }
}

pub fn check_outputs<T>(
    inputs: &[View<T>],
    indexing: Indexing,
    outputs: &[ViewMut<T>],
) -> Result<(), Error> {
    let shape = meshgrid_shape(inputs, indexing)?;
    check_len("outputs", inputs.len(), outputs.len())?;
    outputs.iter().try_for_each(|out| out.layout().check_shape("outputs", &shape))
}

/// Returns the axis of the input.
pub fn check_backward(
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
