//! Layer normalisation.

use super::boundary::{In, Out, optional};
use crate::ops::layer_norm::{run_layer_norm, run_layer_norm_backward};
use crate::{Backend, Float};

export! {
    /// (x - mean) / sqrt(variance + epsilon) * weight + bias, over the last axis.
    /// `x`, `out`: (..., n). `weight`, `bias`: (n), or NULL. `epsilon`: Finite and at least 0.
    fn layer_norm<T: Float>(x: In<T>, weight: In<T>, bias: In<T>, epsilon: T, out: Out<T>) {
        borrow!(x, weight = optional(weight), bias = optional(bias), out);
        run_layer_norm(Backend::detect(), Some(x), [weight.as_deref(), bias.as_deref()], epsilon, out)?;
    }

    /// kl_layer_norm, written over x. `x`: (..., n). `weight`, `bias`: (n), or NULL.
    fn layer_norm_in_place<T: Float>(x: Out<T>, weight: In<T>, bias: In<T>, epsilon: T) {
        borrow!(x, weight = optional(weight), bias = optional(bias));
        run_layer_norm(Backend::detect(), None, [weight.as_deref(), bias.as_deref()], epsilon, x)?;
    }

    /// The gradients of kl_layer_norm from its input. `x`, `grad_y`, `grad_x`: (..., n).
    /// `weight`, `grad_weight`, `grad_bias`: (n), or NULL.
    fn layer_norm_backward<T: Float>(
        x: In<T>, weight: In<T>, epsilon: T, grad_y: In<T>, grad_x: Out<T>, grad_weight: Out<T>,
        grad_bias: Out<T>
    ) {
        let (grad_weight, grad_bias) = (optional(grad_weight), optional(grad_bias));
        borrow!(x, weight = optional(weight), grad_y, grad_x, grad_weight, grad_bias);
        let (weight, sums) = (weight.as_deref(), [grad_weight, grad_bias]);
        run_layer_norm_backward(Backend::detect(), [x, grad_y], weight, epsilon, grad_x, sums)?;
    }
}
