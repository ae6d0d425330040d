//! Matrix products.

use super::compiled;
use crate::{Backend, Error, Float, Shape, View, ViewMut, run, spec};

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
    run_matmul(backend, [alpha, beta], &a, &b, &mut c)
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
    spec::matmul::product_lens(a.layout(), b.layout()).map(Shape::matrix)
}

/// The shape of `y` in [`linear`].
///
/// # Errors
/// If `x` and `weight` do not fit.
pub fn linear_shape<T>(x: View<T>, weight: View<T>) -> Result<Shape, Error> {
    spec::matmul::linear_lens(x.layout(), weight.layout()).map(Shape::matrix)
}

compiled!(
    pub(crate) fn run_matmul<T: Float>(
        backend: Backend,
        scales: [T; 2],
        a: &View<T>,
        b: &View<T>,
        c: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        run::matmul::multiply(backend, scales, a, b, false, None, c)
    }

    pub(crate) fn run_linear<T: Float>(
        backend: Backend,
        x: &View<T>,
        weight: &View<T>,
        bias: Option<&View<T>>,
        y: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        spec::matmul::check_linear(
            x.layout(),
            weight.layout(),
            bias.map(View::layout),
            y.layout(),
        )?;

        let beta = if bias.is_some() { T::ONE } else { T::ZERO };
        run::matmul::multiply(backend, [T::ONE, beta], x, weight, true, bias, y)
    }
);
