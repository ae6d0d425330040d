//! What acts on each element.

use crate::run::compact as run;
use crate::view::{Rows, RowsMut};
use crate::{Activation, Arithmetic, Backend, Error, Extremum, Logic, Unary, spec};

/// As [`activate`](crate::activate). Without `x`, it is written over `out`.
///
/// # Errors
/// If the shapes differ, or the activation's parameter is negative or not finite.
///
/// ```
/// use kernlet::compact::{RowsMut, activate};
/// use kernlet::{Activation, Backend};
///
/// let mut y = [-8.0, 3.0];
/// activate(Backend::detect(), Activation::LeakyRelu(0.25), None, RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [-2.0, 3.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn activate(
    backend: Backend,
    activation: Activation<f32>,
    x: Option<Rows<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    spec::activations::check_parameter(activation)?;
    run::unary(backend.flushing(), activation, x, out)
}

/// `out = op(lhs, rhs)`. An operand of one row or one column repeats it, and one that is left out is
/// `out` itself.
///
/// # Errors
/// If an operand has a length that is neither 1 nor that of `out`.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, binary};
/// use kernlet::{Arithmetic, Backend};
///
/// let (column, mut y) = (Rows::new(&[1.0, 10.0], 2, 1)?, [1.0, 2.0, 3.0, 4.0]);
/// binary(Backend::detect(), Arithmetic::Mul, None, Some(column), RowsMut::new(&mut y, 2, 2)?)?;
/// assert_eq!(y, [1.0, 2.0, 30.0, 40.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn binary(
    backend: Backend,
    op: Arithmetic,
    lhs: Option<Rows<f32>>,
    rhs: Option<Rows<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::binary(backend.flushing(), op.op(), lhs, rhs, out)
}

/// `y += alpha · x`, unfused. If `alpha` is 0, `x` is not read.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, axpy};
/// use kernlet::Backend;
///
/// let mut y = [1.0, 1.0];
/// axpy(Backend::detect(), 0.5, Rows::new(&[2.0, 4.0], 1, 2)?, RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [2.0, 3.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn axpy(backend: Backend, alpha: f32, x: Rows<f32>, y: RowsMut<f32>) -> Result<(), Error> {
    run::axpy(backend.flushing(), alpha, x, y)
}

/// Copies `x`, which repeats as in [`binary`].
///
/// # Errors
/// If `x` has a length that is neither 1 nor that of `out`.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, copy};
/// use kernlet::Backend;
///
/// // Fills the second column.
/// let mut y = [0.0; 4];
/// copy(Backend::detect(), Rows::new(&[7.0], 1, 1)?, RowsMut::new(&mut y, 2, 2)?.columns(1..2)?)?;
/// assert_eq!(y, [0.0, 7.0, 0.0, 7.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn copy(backend: Backend, x: Rows<f32>, out: RowsMut<f32>) -> Result<(), Error> {
    run::copy(backend, x, out)
}

/// As [`unary`](crate::unary). Without `x`, it is written over `out`.
///
/// # Errors
/// If the shapes differ, or the bounds of a clamp are out of order or NaN.
///
/// ```
/// use kernlet::compact::{RowsMut, unary};
/// use kernlet::{Backend, Unary};
///
/// let mut y = [-8.0, 3.0];
/// unary(Backend::detect(), Unary::Abs, None, RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [8.0, 3.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn unary(
    backend: Backend,
    function: Unary<f32>,
    x: Option<Rows<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    spec::elementwise::check_bounds(function)?;
    run::unary(backend, function, x, out)
}

/// As [`extremum`](crate::extremum), of operands as in [`binary`].
///
/// # Errors
/// As for `binary`.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, extremum};
/// use kernlet::{Backend, Extremum};
///
/// let (limit, mut y) = (Rows::new(&[2.0], 1, 1)?, [1.0, 3.0]);
/// extremum(Backend::detect(), Extremum::Min, None, Some(limit), RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [1.0, 2.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn extremum(
    backend: Backend,
    which: Extremum,
    lhs: Option<Rows<f32>>,
    rhs: Option<Rows<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::binary(backend, which, lhs, rhs, out)
}

/// Compares or masks, with operands as in [`binary`].
///
/// # Errors
/// As for `binary`.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, logic};
/// use kernlet::{Backend, Logic};
///
/// let (limit, mut y) = (Rows::new(&[2.0], 1, 1)?, [1.0, 3.0]);
/// logic(Backend::detect(), Logic::Less, None, Some(limit), RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [1.0, 0.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn logic(
    backend: Backend,
    op: Logic,
    lhs: Option<Rows<f32>>,
    rhs: Option<Rows<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::binary(backend, op, lhs, rhs, out)
}
