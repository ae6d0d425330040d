//! Copies, conversions and arithmetic, with broadcasting.

use super::compiled;
use crate::micro::elementwise::AddScaled;
use crate::spec::Op;
use crate::{
    Arithmetic, Backend, ConvertsTo, Error, Extremum, Float, Shape, Unary, View, ViewMut, run, spec,
};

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
    run::elementwise::fill(backend, value, &mut out);
}

/// As [`copy`], to the nearest floats: from integers, or between `f32` and [`Bf16`](crate::Bf16).
///
/// ```
/// let mut volts = [0.0f32; 2];
/// kernlet::convert(Default::default(), (&[-300i16, 12]).into(), (&mut volts).into())?;
/// assert_eq!(volts, [-300.0, 12.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn convert<A: ConvertsTo<B>, B: Copy>(
    backend: Backend,
    x: View<A>,
    mut out: ViewMut<B>,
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

/// `y += alpha · x`, unfused, so every backend and board gives the same bits. If `alpha` is 0, `x`
/// is not read.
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

/// The lesser or greater of each pair, or NaN if either is. Of 0 and −0, it is `lhs`.
///
/// # Errors
/// As for [`binary`].
///
/// ```
/// use kernlet::{Backend, Extremum, extremum};
///
/// let mut out = [0.0f32; 2];
/// extremum(Backend::detect(), Extremum::Max, (&[1.0, 5.0]).into(), (&[3.0]).into(), (&mut out).into())?;
/// assert_eq!(out, [3.0, 5.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn extremum<T: Float>(
    backend: Backend,
    which: Extremum,
    lhs: View<T>,
    rhs: View<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_extremum(backend, which, Some(&lhs), &rhs, &mut out)
}

/// [`extremum`], written over `lhs`.
///
/// ```
/// let mut lowest = [1.0f32, 5.0];
/// kernlet::extremum_in_place(Default::default(), kernlet::Extremum::Min, (&mut lowest).into(), (&[3.0, 4.0]).into())?;
/// assert_eq!(lowest, [1.0, 4.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn extremum_in_place<T: Float>(
    backend: Backend,
    which: Extremum,
    mut lhs: ViewMut<T>,
    rhs: View<T>,
) -> Result<(), Error> {
    run_extremum(backend, which, None, &rhs, &mut lhs)
}

/// Applies `function` to each element.
///
/// # Errors
/// If `out` does not have the shape of `x`, or the bounds of a clamp are out of order or NaN.
///
/// ```
/// use kernlet::{Backend, Unary, unary};
///
/// let mut out = [0.0f32; 2];
/// unary(Backend::detect(), Unary::Sqrt, (&[4.0, 9.0]).into(), (&mut out).into())?;
/// assert_eq!(out, [2.0, 3.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn unary<T: Float>(
    backend: Backend,
    function: Unary<T>,
    x: View<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_unary(backend, function, Some(&x), &mut out)
}

/// [`unary`], written over `x`.
///
/// ```
/// let mut x = [-8.0f32, 3.0, 7.0];
/// kernlet::unary_in_place(Default::default(), kernlet::Unary::Clamp(0.0, 6.0), (&mut x).into())?;
/// assert_eq!(x, [0.0, 3.0, 6.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn unary_in_place<T: Float>(
    backend: Backend,
    function: Unary<T>,
    mut x: ViewMut<T>,
) -> Result<(), Error> {
    run_unary(backend, function, None, &mut x)
}

/// The shape of `out` in [`binary`].
///
/// # Errors
/// If the two do not broadcast.
pub fn broadcast_shape<T>(lhs: View<T>, rhs: View<T>) -> Result<Shape, Error> {
    spec::elementwise::output_shape(lhs.layout(), rhs.layout())
}

#[inline(always)]
pub(crate) fn run_copy<T: Copy>(
    backend: Backend,
    x: &View<T>,
    out: &mut ViewMut<T>,
) -> Result<(), Error> {
    x.layout().check_broadcasts_to("x", out.shape())?;
    Ok(run::elementwise::copy(backend, x, out)?)
}

#[inline(always)]
pub(crate) fn run_convert<A: ConvertsTo<B>, B: Copy>(
    backend: Backend,
    x: &View<A>,
    out: &mut ViewMut<B>,
) -> Result<(), Error> {
    x.layout().check_broadcasts_to("x", out.shape())?;
    Ok(run::elementwise::convert(backend, x, out, A::nearest)?)
}

compiled!(
    pub(crate) fn run_binary<T: Float>(
        backend: Backend,
        op: Op,
        lhs: Option<&View<T>>,
        rhs: &View<T>,
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        spec::elementwise::check(lhs.map(View::layout), rhs.layout(), out.layout())?;
        Ok(run::elementwise::map(backend, op, [out], [lhs, Some(rhs)])?)
    }

    pub(crate) fn run_axpy<T: Float>(
        backend: Backend,
        alpha: T,
        x: &View<T>,
        y: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        x.layout().check_broadcasts_to("x", y.shape())?;
        if alpha == T::ZERO {
            return Ok(());
        }
        Ok(run::elementwise::map(backend, AddScaled(alpha), [y], [Some(x)])?)
    }

    pub(crate) fn run_extremum<T: Float>(
        backend: Backend,
        which: Extremum,
        lhs: Option<&View<T>>,
        rhs: &View<T>,
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        spec::elementwise::check(lhs.map(View::layout), rhs.layout(), out.layout())?;
        Ok(run::elementwise::map(backend, which, [out], [lhs, Some(rhs)])?)
    }

    pub(crate) fn run_unary<T: Float>(
        backend: Backend,
        function: Unary<T>,
        x: Option<&View<T>>,
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        spec::elementwise::check_bounds(function)?;
        x.map_or(Ok(()), |x| out.layout().check_shape("out", x.shape()))?;
        Ok(run::elementwise::map(backend, function, [out], [x])?)
    }
);
