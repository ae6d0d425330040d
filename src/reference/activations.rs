//! Activations, with libm's functions in `f64`.

use core::f64::consts::{FRAC_2_SQRT_PI, SQRT_2};

use super::elements::{get, tabulate};
use crate::spec::check_grads;
use crate::{Activation, Error, Float, View, ViewMut, spec};

/// The definition of [`activate`](crate::activate).
pub fn activate<T: Float>(
    activation: Activation<T>,
    x: View<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    spec::activations::check(activation, Some(x.layout()), out.layout())?;
    tabulate(&mut out, |index| match (activation, get(&x, index)) {
        (Activation::Sigmoid, x) => x.through_f64(|x| 1.0 / (1.0 + libm::exp(-x))),
        (Activation::Tanh, x) => x.through_f64(libm::tanh),
        (Activation::Softplus, x) => x.through_f64(|x| {
            if x > 0.0 { x + libm::log1p(libm::exp(-x)) } else { libm::log1p(libm::exp(x)) }
        }),
        (Activation::Gelu | Activation::GeluTanh | Activation::Silu, x) if x == -T::INFINITY => {
            -T::ZERO
        }
        (Activation::Gelu, x) => x.through_f64(|x| x * (libm::erfc(-x / SQRT_2) / 2.0)),
        (Activation::GeluTanh, x) => x.through_f64(|x| {
            x / (1.0 + libm::exp(-SQRT_2 * FRAC_2_SQRT_PI * (x + 0.044715 * x * x * x)))
        }),
        (Activation::Silu, x) => x.through_f64(|x| x / (1.0 + libm::exp(-x))),
        (Activation::Relu, x) if x < T::ZERO => T::ZERO,
        (Activation::LeakyRelu(slope), x) if x < T::ZERO => x * slope,
        (Activation::Elu(alpha), x) if x < T::ZERO => x.through_f64(libm::expm1) * alpha,
        (_, x) => x,
    });
    Ok(())
}

/// The definition of [`activate_backward`](crate::activate_backward).
pub fn activate_backward<T: Float>(
    activation: Activation<T>,
    y: View<T>,
    grad_y: View<T>,
    mut grad_x: ViewMut<T>,
) -> Result<(), Error> {
    spec::activations::check_gradient(activation)?;
    check_grads(y.layout(), Some(grad_y.layout()), grad_x.layout())?;
    tabulate(&mut grad_x, |index| {
        let (y, grad) = (get(&y, index), get(&grad_y, index));
        match activation {
            Activation::Sigmoid => grad * (y * (T::ONE - y)),
            Activation::Tanh => grad * ((T::ONE - y) * (T::ONE + y)),
            Activation::Softplus => grad * y.through_f64(|y| -libm::expm1(-y.abs())),
            Activation::Relu if y <= T::ZERO => T::ZERO,
            Activation::LeakyRelu(slope) if y <= T::ZERO => grad * slope,
            Activation::Elu(alpha) if y <= T::ZERO => grad * (y + alpha),
            _ => grad,
        }
    });
    Ok(())
}
