//! Matrix-vector products and their gradients.

use super::compiled;
use crate::spec::Op;
use crate::{Backend, Error, Float, Shape, View, ViewMut, run, spec};

/// `y = a · x`, for `a` of shape (m, n), `x` of (n) and `y` of (m): Paddle's `mv`.
///
/// Row-major and transposed matrices both run at full speed. Without columns, `y` is zeros.
///
/// # Errors
/// If any of the three has another shape.
///
/// ```
/// use kernlet::{Backend, View, mv};
///
/// let a = View::new(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0], &[2, 3])?;
/// let mut y = [0.0; 2];
/// mv(Backend::detect(), a, (&[1.0, 0.0, -1.0]).into(), (&mut y).into())?;
/// assert_eq!(y, [-2.0, -2.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[inline]
pub fn mv<T: Float>(
    backend: Backend,
    a: View<T>,
    x: View<T>,
    mut y: ViewMut<T>,
) -> Result<(), Error> {
    run_gemv(backend, [T::ONE, T::ZERO], &a, &x, &mut y)
}

/// `y = alpha · a · x + beta · y`, with the shapes of [`mv`]. If `beta` is 0, `y` is not read,
/// and if `alpha` is 0, neither are `a` and `x`.
///
/// # Errors
/// As for [`mv`].
///
/// ```
/// use kernlet::{Backend, View, gemv};
///
/// let a = View::new(&[1.0f32, 2.0], &[1, 2])?;
/// let mut y = [100.0];
/// gemv(Backend::detect(), 2.0, a, (&[3.0, 4.0]).into(), 0.5, (&mut y).into())?;
/// assert_eq!(y, [72.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[inline]
pub fn gemv<T: Float>(
    backend: Backend,
    alpha: T,
    a: View<T>,
    x: View<T>,
    beta: T,
    mut y: ViewMut<T>,
) -> Result<(), Error> {
    run_gemv(backend, [alpha, beta], &a, &x, &mut y)
}

/// The gradients of [`mv`], each optional: `grad_a = grad_y ⊗ x` and `grad_x = aᵀ · grad_y`.
///
/// # Errors
/// As for [`mv`], or if a gradient does not have the shape of its operand.
///
/// ```
/// use kernlet::{Backend, View, ViewMut, mv_backward};
///
/// let (a, x) = (View::new(&[1.0f32, 2.0], &[1, 2])?, View::from(&[3.0, 4.0]));
/// let (mut grad_a, mut grad_x) = ([0.0; 2], [0.0; 2]);
/// let for_a = Some(ViewMut::new(&mut grad_a, &[1, 2])?);
/// mv_backward(Backend::detect(), a, x, (&[10.0]).into(), for_a, Some((&mut grad_x).into()))?;
/// assert_eq!((grad_a, grad_x), ([30.0, 40.0], [10.0, 20.0]));
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn mv_backward<T: Float>(
    backend: Backend,
    a: View<T>,
    x: View<T>,
    mut grad_y: View<T>,
    mut grad_a: Option<ViewMut<T>>,
    mut grad_x: Option<ViewMut<T>>,
) -> Result<(), Error> {
    run_mv_backward(backend, &a, &x, &mut grad_y, grad_a.as_mut(), grad_x.as_mut())
}

/// The shape of `y` in [`mv`] and [`gemv`].
///
/// # Errors
/// If `a` and `x` do not fit.
pub fn mv_shape<T>(a: View<T>, x: View<T>) -> Result<Shape, Error> {
    spec::gemv::count_rows(a.layout(), x.layout()).map(Shape::vector)
}

/// [`run_gemv`] as a part of its caller, whose views then need not be in memory.
#[cfg(feature = "capi")]
#[inline(always)]
pub(crate) fn inline_gemv<T: Float>(
    backend: Backend,
    scales: [T; 2],
    a: &View<T>,
    x: &View<T>,
    y: &mut ViewMut<T>,
) -> Result<(), Error> {
    struct Multiply;
    impl crate::element::PerFloat for Multiply {
        type Of<T: 'static> =
            fn(Backend, [T; 2], &View<T>, bool, &View<T>, &mut ViewMut<T>) -> Result<(), Error>;
    }
    T::pick::<Multiply>(run::gemv::multiply, run::gemv::multiply)(backend, scales, a, false, x, y)
}

compiled!(
    pub(crate) fn run_gemv<T: Float>(
        backend: Backend,
        scales: [T; 2],
        a: &View<T>,
        x: &View<T>,
        y: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        run::gemv::multiply(backend, scales, a, false, x, y)
    }

    /// Leaves `grad_y` reshaped.
    pub(crate) fn run_mv_backward<T: Float>(
        backend: Backend,
        a: &View<T>,
        x: &View<T>,
        grad_y: &mut View<T>,
        grad_a: Option<&mut ViewMut<T>>,
        grad_x: Option<&mut ViewMut<T>>,
    ) -> Result<(), Error> {
        let grads = [grad_a.as_deref(), grad_x.as_deref()].map(|grad| grad.map(ViewMut::layout));
        spec::gemv::check_backward(a.layout(), x.layout(), grad_y.layout(), grads)?;
        if let Some(grad_x) = grad_x {
            run::gemv::multiply(backend, [T::ONE, T::ZERO], a, true, grad_y, grad_x)?;
        }
        let Some(grad_a) = grad_a else { return Ok(()) };
        grad_y.lay_along(0, 2);
        Ok(run::elementwise::map(backend, Op::Mul, [grad_a], [Some(&*grad_y), Some(x)])?)
    }
);
