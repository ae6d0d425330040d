//! Activation functions and their gradients.

use super::compiled;
use crate::micro::activations::Slope;
use crate::spec::check_grads;
use crate::{Activation, Backend, Error, Float, View, ViewMut, run, spec};

/// Applies `activation` to each element.
///
/// ReLU is exact, and LeakyReLU rounds once. The others are within 4 · epsilon of the true value,
/// relatively, and a GELU within (6 + 2x²) · epsilon, or by tanh (4 + 4|x| + |x|³ / 4) · epsilon. A
/// sigmoid, a softplus, or the factor of `x` in GELU and SiLU, may be 0 below twice the least normal number.
///
/// # Errors
/// If `out` does not have the shape of `x`, or a slope or α is negative or not finite.
///
/// ```
/// use kernlet::{Activation, Backend, activate};
///
/// let mut out = [0.0f32; 2];
/// activate(Backend::detect(), Activation::LeakyRelu(0.25), (&[-8.0, 3.0]).into(), (&mut out).into())?;
/// assert_eq!(out, [-2.0, 3.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn activate<T: Float>(
    backend: Backend,
    activation: Activation<T>,
    x: View<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_activate(backend, activation, Some(&x), &mut out)
}

/// [`activate`], written over `x`.
///
/// ```
/// let mut x = [-8.0f32, 3.0];
/// kernlet::activate_in_place(Default::default(), kernlet::Activation::Relu, (&mut x).into())?;
/// assert_eq!(x, [0.0, 3.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn activate_in_place<T: Float>(
    backend: Backend,
    activation: Activation<T>,
    mut x: ViewMut<T>,
) -> Result<(), Error> {
    run_activate(backend, activation, None, &mut x)
}

/// The gradient of [`activate`] from its result `y`, so that its input need not be kept. At 0 it
/// takes the slope on the left, as PyTorch does.
///
/// # Errors
/// As for `activate`, if the three shapes differ, or for GELU and SiLU, whose gradients do not follow
/// from their results.
///
/// ```
/// use kernlet::{Activation, Backend, activate_backward};
///
/// let (y, grad_y, mut grad_x) = ((&[0.5f32]).into(), (&[8.0]).into(), [0.0]);
/// activate_backward(Backend::detect(), Activation::Sigmoid, y, grad_y, (&mut grad_x).into())?;
/// assert_eq!(grad_x, [2.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn activate_backward<T: Float>(
    backend: Backend,
    activation: Activation<T>,
    y: View<T>,
    grad_y: View<T>,
    mut grad_x: ViewMut<T>,
) -> Result<(), Error> {
    run_activate_backward(backend, activation, &y, Some(&grad_y), &mut grad_x)
}

/// [`activate_backward`], which turns `grad` from `grad_y` into `grad_x`.
///
/// ```
/// use kernlet::{Activation, Backend, activate_backward_in_place};
///
/// let (y, mut grad) = ((&[0.0f32, 3.0]).into(), [8.0, 8.0]);
/// activate_backward_in_place(Backend::detect(), Activation::Relu, y, (&mut grad).into())?;
/// assert_eq!(grad, [0.0, 8.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn activate_backward_in_place<T: Float>(
    backend: Backend,
    activation: Activation<T>,
    y: View<T>,
    mut grad: ViewMut<T>,
) -> Result<(), Error> {
    run_activate_backward(backend, activation, &y, None, &mut grad)
}

compiled!(
    pub(crate) fn run_activate<T: Float>(
        backend: Backend,
        activation: Activation<T>,
        x: Option<&View<T>>,
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        spec::activations::check(activation, x.map(View::layout), out.layout())?;
        Ok(run::elementwise::map(backend, activation, [out], [x])?)
    }

    pub(crate) fn run_activate_backward<T: Float>(
        backend: Backend,
        activation: Activation<T>,
        y: &View<T>,
        grad_y: Option<&View<T>>,
        grad_x: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        spec::activations::check_gradient(activation)?;
        check_grads(y.layout(), grad_y.map(View::layout), grad_x.layout())?;
        Ok(run::elementwise::map(backend, Slope(activation), [grad_x], [Some(y), grad_y])?)
    }
);
