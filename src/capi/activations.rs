//! Activations.

use super::boundary::{In, Out, kl_activation};
use crate::ops::activations::{run_activate, run_activate_backward};
use crate::{Backend, Float};

export! {
    /// Applies an activation to each element. `x`, `out`: One shape. `parameter`: The slope of
    /// KL_LEAKY_RELU or the alpha of KL_ELU, finite and at least 0. The others ignore it.
    fn activate<T: Float>(activation: kl_activation, parameter: T, x: In<T>, out: Out<T>) {
        borrow!(x, out);
        run_activate(Backend::detect(), activation.with(parameter)?, Some(x), out)?;
    }

    /// kl_activate, written over x. `x`: Any shape.
    fn activate_in_place<T: Float>(activation: kl_activation, parameter: T, x: Out<T>) {
        borrow!(x);
        run_activate(Backend::detect(), activation.with(parameter)?, None, x)?;
    }

    /// The gradient of kl_activate from its result y. GELU and SiLU are refused.
    /// `y`, `grad_y`, `grad_x`: One shape.
    fn activate_backward<T: Float>(
        activation: kl_activation, parameter: T, y: In<T>, grad_y: In<T>, grad_x: Out<T>
    ) {
        borrow!(y, grad_y, grad_x);
        let activation = activation.with(parameter)?;
        run_activate_backward(Backend::detect(), activation, y, Some(grad_y), grad_x)?;
    }

    /// kl_activate_backward, which turns grad from grad_y into grad_x. `y`, `grad`: One shape.
    fn activate_backward_in_place<T: Float>(
        activation: kl_activation, parameter: T, y: In<T>, grad: Out<T>
    ) {
        borrow!(y, grad);
        run_activate_backward(Backend::detect(), activation.with(parameter)?, y, None, grad)?;
    }
}
