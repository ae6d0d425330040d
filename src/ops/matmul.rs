//! Matrix products.

use crate::view::Layout;
use crate::{Backend, Error, Float, Shape, View, ViewMut};

/// `c = alpha · a · b + beta · c`, for `a` of shape (m, k), `b` of (k, n) and `c` of (m, n). If
/// `beta` is 0, `c` is not read, and if `alpha` is 0, neither are `a` and `b`. For a transpose, pass
/// [`View::transpose`].
///
/// # Errors
/// If any of the three has another shape.
///
/// ```
/// use kernlet::{Backend, View, ViewMut, matmul};
///
/// let (a, mut gram) = (View::new(&[1.0f32, 2.0, 3.0, 4.0], &[2, 2])?, [0.0; 4]);
/// matmul(Backend::detect(), 1.0, a.transpose(), a, 0.0, ViewMut::new(&mut gram, &[2, 2])?)?;
/// assert_eq!(gram, [10.0, 14.0, 14.0, 20.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[inline]
pub fn matmul<T: Float>(
    backend: Backend,
    alpha: T,
    a: View<T>,
    b: View<T>,
    beta: T,
    mut c: ViewMut<T>,
) -> Result<(), Error> {
    run(backend, [alpha, beta], &a, &b, &mut c)
}

/// `y = x · weightᵀ + bias`: PyTorch's `linear`, for `x` of shape (rows, inputs), `weight` of
/// (outputs, inputs), `bias` of (outputs) and `y` of (rows, outputs).
///
/// # Errors
/// If any of the four has another shape.
///
/// ```
/// use kernlet::{Backend, View, ViewMut, linear};
///
/// let (x, weight) = (View::new(&[1.0f32, 2.0], &[1, 2])?, View::new(&[3.0, 4.0], &[1, 2])?);
/// let mut y = [0.0];
/// linear(Backend::detect(), x, weight, Some((&[100.0]).into()), ViewMut::new(&mut y, &[1, 1])?)?;
/// assert_eq!(y, [111.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn linear<T: Float>(
    backend: Backend,
    x: View<T>,
    weight: View<T>,
    bias: Option<View<T>>,
    mut y: ViewMut<T>,
) -> Result<(), Error> {
    run_linear(backend, &x, &weight, bias.as_ref(), &mut y)
}

/// The shape of `c` in [`matmul`].
///
/// # Errors
/// If `a` and `b` do not fit.
pub fn matmul_shape<T>(a: View<T>, b: View<T>) -> Result<Shape, Error> {
    product_lens(a.layout(), b.layout()).map(Shape::matrix)
}

/// The shape of `y` in [`linear`].
///
/// # Errors
/// If `x` and `weight` do not fit.
pub fn linear_shape<T>(x: View<T>, weight: View<T>) -> Result<Shape, Error> {
    linear_lens(x.layout(), weight.layout()).map(Shape::matrix)
}

#[inline]
pub(crate) fn run<T: Float>(
    backend: Backend,
    scales: [T; 2],
    a: &View<T>,
    b: &View<T>,
    c: &mut ViewMut<T>,
) -> Result<(), Error> {
    c.layout().check_shape("c", &product_lens(a.layout(), b.layout())?)?;
    T::matmul(backend, scales, a, b, false, c);
    Ok(())
}

pub(crate) fn run_linear<T: Float>(
    backend: Backend,
    x: &View<T>,
    weight: &View<T>,
    bias: Option<&View<T>>,
    y: &mut ViewMut<T>,
) -> Result<(), Error> {
    check_linear(x.layout(), weight.layout(), bias.map(View::layout), y.layout())?;
    if let Some(bias) = bias {
        T::copy(backend, bias, y);
    }
    T::matmul(backend, [T::ONE, if bias.is_some() { T::ONE } else { T::ZERO }], x, weight, true, y);
    Ok(())
}

#[inline]
pub(crate) fn product_lens(a: &Layout, b: &Layout) -> Result<[usize; 2], Error> {
    let ([rows, depth], [_, columns]) = (a.lens("a")?, b.lens("b")?);
    b.check_rows("b", depth)?;
    Ok([rows, columns])
}

pub(crate) fn linear_lens(x: &Layout, weight: &Layout) -> Result<[usize; 2], Error> {
    let ([rows, inputs], [outputs, _]) = (x.lens("x")?, weight.lens("weight")?);
    weight.check_shape("weight", &[outputs, inputs])?;
    Ok([rows, outputs])
}

pub(crate) fn check_linear(
    x: &Layout,
    weight: &Layout,
    bias: Option<&Layout>,
    y: &Layout,
) -> Result<(), Error> {
    let lens = linear_lens(x, weight)?;
    bias.map_or(Ok(()), |bias| bias.check_vector("bias", lens[1]))?;
    y.check_shape("y", &lens)
}
