//! Copies, conversions and arithmetic, with broadcasting.

use crate::kernel::{Op, dense};
use crate::view::Layout;
use crate::{Backend, Error, Float, Integer, Shape, View, ViewMut};

/// What [`binary`] computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arithmetic {
    /// `lhs + rhs`.
    Add,
    /// `lhs - rhs`.
    Sub,
    /// `lhs * rhs`.
    Mul,
    /// `lhs / rhs`, a true division.
    Div,
}

impl Arithmetic {
    pub(crate) fn op(self) -> Op {
        match self {
            Self::Add => Op::Add,
            Self::Sub => Op::Sub,
            Self::Mul => Op::Mul,
            Self::Div => Op::Div,
        }
    }
}

/// Copies `x` to `out`, between any strides.
///
/// # Errors
/// If `x` does not broadcast to the shape of `out`.
///
/// ```
/// use kernlet::{Backend, View, ViewMut, copy};
///
/// let (x, mut out) = (View::new(&[1, 2, 3, 4], &[2, 2])?, [0; 4]);
/// copy(Backend::detect(), x.transpose(), ViewMut::new(&mut out, &[2, 2])?)?;
/// assert_eq!(out, [1, 3, 2, 4]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn copy<T: Copy>(backend: Backend, x: View<T>, mut out: ViewMut<T>) -> Result<(), Error> {
    run_copy(backend, &x, &mut out)
}

/// Sets each element of `out` to `value`. It cannot fail.
///
/// ```
/// use kernlet::{Backend, ViewMut, fill};
///
/// let mut data = [0; 4];
/// fill(Backend::detect(), 7, ViewMut::new(&mut data, &[2, 2])?.select(1, 0)?);
/// assert_eq!(data, [7, 0, 7, 0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn fill<T: Copy>(backend: Backend, value: T, mut out: ViewMut<T>) {
    dense::copy_same(backend, &View::scalar(&value), &mut out);
}

/// As [`copy`], from integers to the nearest floats.
///
/// ```
/// let mut volts = [0.0f32; 2];
/// kernlet::convert(Default::default(), (&[-300i16, 12]).into(), (&mut volts).into())?;
/// assert_eq!(volts, [-300.0, 12.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn convert<I: Integer, T: Float>(
    backend: Backend,
    x: View<I>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_convert(backend, &x, &mut out)
}

/// `out = op(lhs, rhs)`, with the operands broadcast as in NumPy. [`View::scalar`] makes an operand
/// of one number.
///
/// # Errors
/// If `out` does not have the [`broadcast_shape`] of the operands.
///
/// ```
/// use kernlet::{Arithmetic, Backend, View, ViewMut, binary};
///
/// let (column, mut out) = (View::new(&[10.0f32, 20.0], &[2, 1])?, [0.0; 4]);
/// let table = ViewMut::new(&mut out, &[2, 2])?;
/// binary(Backend::detect(), Arithmetic::Sub, column, (&[1.0, 2.0]).into(), table)?;
/// assert_eq!(out, [9.0, 8.0, 19.0, 18.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn binary<T: Float>(
    backend: Backend,
    op: Arithmetic,
    lhs: View<T>,
    rhs: View<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_binary(backend, op.op(), Some(&lhs), &rhs, &mut out)
}

/// [`binary`], written over `lhs`.
///
/// # Errors
/// If `rhs` does not broadcast to the shape of `lhs`.
///
/// ```
/// use kernlet::{Arithmetic, Backend, View, binary_in_place};
///
/// let mut x = [2.0f32, 6.0];
/// binary_in_place(Backend::detect(), Arithmetic::Div, (&mut x).into(), View::scalar(&4.0))?;
/// assert_eq!(x, [0.5, 1.5]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn binary_in_place<T: Float>(
    backend: Backend,
    op: Arithmetic,
    mut lhs: ViewMut<T>,
    rhs: View<T>,
) -> Result<(), Error> {
    run_binary(backend, op.op(), None, &rhs, &mut lhs)
}

/// `y += alpha · x`, unfused, so every backend and board gives the same bits. If `alpha` is 0, `x` is
/// not read.
///
/// # Errors
/// If `x` does not broadcast to the shape of `y`.
///
/// ```
/// let mut weights = [1.0f32, 1.0];
/// kernlet::axpy(Default::default(), -0.5, (&[2.0, 4.0]).into(), (&mut weights).into())?;
/// assert_eq!(weights, [0.0, -1.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn axpy<T: Float>(
    backend: Backend,
    alpha: T,
    x: View<T>,
    mut y: ViewMut<T>,
) -> Result<(), Error> {
    run_axpy(backend, alpha, &x, &mut y)
}

/// The shape of `out` in [`binary`].
///
/// # Errors
/// If the two do not broadcast.
pub fn broadcast_shape<T>(lhs: View<T>, rhs: View<T>) -> Result<Shape, Error> {
    output_shape(lhs.layout(), rhs.layout())
}

pub(crate) fn output_shape(lhs: &Layout, rhs: &Layout) -> Result<Shape, Error> {
    let mut shape = Shape::SCALAR;
    shape.push_broadcast(lhs.shape(), rhs.shape())?;
    Ok(shape)
}

/// A function of its own, so that its view leaves the stack before the next kernel runs.
#[inline(never)]
pub(super) fn clear<T: Float>(backend: Backend, out: &mut ViewMut<T>) {
    T::copy(backend, &View::scalar(&T::ZERO), out);
}

pub(crate) fn run_copy<T: Copy>(
    backend: Backend,
    x: &View<T>,
    out: &mut ViewMut<T>,
) -> Result<(), Error> {
    x.layout().check_broadcasts_to("x", out.shape())?;
    dense::copy_same(backend, x, out);
    Ok(())
}

pub(crate) fn run_convert<I: Integer, T: Float>(
    backend: Backend,
    x: &View<I>,
    out: &mut ViewMut<T>,
) -> Result<(), Error> {
    x.layout().check_broadcasts_to("x", out.shape())?;
    dense::copy(backend, x, out, T::from_whole);
    Ok(())
}

/// Without `lhs`, `out` takes its place.
pub(crate) fn run_binary<T: Float>(
    backend: Backend,
    op: Op,
    lhs: Option<&View<T>>,
    rhs: &View<T>,
    out: &mut ViewMut<T>,
) -> Result<(), Error> {
    match lhs {
        Some(lhs) => out.layout().check_shape("out", &output_shape(lhs.layout(), rhs.layout())?)?,
        None => rhs.layout().check_broadcasts_to("rhs", out.shape())?,
    }
    T::binary(backend, op, lhs, rhs, out);
    Ok(())
}

pub(crate) fn run_axpy<T: Float>(
    backend: Backend,
    alpha: T,
    x: &View<T>,
    y: &mut ViewMut<T>,
) -> Result<(), Error> {
    x.layout().check_broadcasts_to("x", y.shape())?;
    if alpha != T::ZERO {
        T::axpy(backend, alpha, x, y);
    }
    Ok(())
}
