//! Activations, softmax, the loss, dropout and the optimiser.

use super::argument::{Seeded, borrow, optional};
use super::claims::peek_one;
use super::handle::RawGraph;
use super::view::{In, Out};
use super::{Result, enums};
use crate::kernel::Over;
use crate::ops::{activation as activations, random, softmax as groups, training};
use crate::{Adam, Backend, Float, Rng};

/// `kl_adam_<type>`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RawAdam<T> {
    pub learning_rate: T,
    pub beta1: T,
    pub beta2: T,
    pub epsilon: T,
    pub weight_decay: T,
}

pub unsafe fn activate<T: Float>(activation: i32, parameter: T, x: In<T>, out: Out<T>) -> Result {
    borrow!(x, out);
    Ok(activations::run(
        Backend::detect(),
        enums::activation(activation, parameter)?,
        Some(x),
        out,
    )?)
}

pub unsafe fn activate_in_place<T: Float>(activation: i32, parameter: T, x: Out<T>) -> Result {
    borrow!(x);
    Ok(activations::run(Backend::detect(), enums::activation(activation, parameter)?, None, x)?)
}

pub unsafe fn activate_backward<T: Float>(
    activation: i32,
    parameter: T,
    y: In<T>,
    grad_y: In<T>,
    grad_x: Out<T>,
) -> Result {
    borrow!(y, grad_y, grad_x);
    Ok(activations::run_backward(
        Backend::detect(),
        enums::activation(activation, parameter)?,
        y,
        Some(grad_y),
        grad_x,
    )?)
}

pub unsafe fn activate_backward_in_place<T: Float>(
    activation: i32,
    parameter: T,
    y: In<T>,
    grad: Out<T>,
) -> Result {
    borrow!(y, grad);
    Ok(activations::run_backward(
        Backend::detect(),
        enums::activation(activation, parameter)?,
        y,
        None,
        grad,
    )?)
}

pub unsafe fn softmax<T: Float>(x: In<T>, axis: usize, out: Out<T>) -> Result {
    borrow!(x, out);
    Ok(groups::run(Backend::detect(), Over::Axis(axis), Some(x), out)?)
}

pub unsafe fn softmax_in_place<T: Float>(x: Out<T>, axis: usize) -> Result {
    borrow!(x);
    Ok(groups::run(Backend::detect(), Over::Axis(axis), None, x)?)
}

pub unsafe fn softmax_backward<T: Float>(
    y: In<T>,
    grad_y: In<T>,
    axis: usize,
    grad_x: Out<T>,
) -> Result {
    borrow!(y, grad_y, grad_x);
    Ok(groups::run_backward(Backend::detect(), Over::Axis(axis), y, Some(grad_y), grad_x)?)
}

pub unsafe fn softmax_backward_in_place<T: Float>(y: In<T>, grad: Out<T>, axis: usize) -> Result {
    borrow!(y, grad);
    Ok(groups::run_backward(Backend::detect(), Over::Axis(axis), y, None, grad)?)
}

pub unsafe fn edge_softmax<T: Float>(graph: *const RawGraph, x: In<T>, out: Out<T>) -> Result {
    borrow!(graph, x, out);
    Ok(groups::run(Backend::detect(), Over::InEdges(graph), Some(x), out)?)
}

pub unsafe fn edge_softmax_in_place<T: Float>(graph: *const RawGraph, x: Out<T>) -> Result {
    borrow!(graph, x);
    Ok(groups::run(Backend::detect(), Over::InEdges(graph), None, x)?)
}

pub unsafe fn edge_softmax_backward<T: Float>(
    graph: *const RawGraph,
    y: In<T>,
    grad_y: In<T>,
    grad_x: Out<T>,
) -> Result {
    borrow!(graph, y, grad_y, grad_x);
    Ok(groups::run_backward(Backend::detect(), Over::InEdges(graph), y, Some(grad_y), grad_x)?)
}

pub unsafe fn edge_softmax_backward_in_place<T: Float>(
    graph: *const RawGraph,
    y: In<T>,
    grad: Out<T>,
) -> Result {
    borrow!(graph, y, grad);
    Ok(groups::run_backward(Backend::detect(), Over::InEdges(graph), y, None, grad)?)
}

pub unsafe fn cross_entropy<T: Float>(
    logits: In<T>,
    labels: *const u32,
    num_labels: usize,
    loss: *mut T,
    grad: Out<T>,
) -> Result {
    borrow!(logits, labels = (labels, num_labels), loss, grad = optional(grad));
    loss.write(training::run_loss(Backend::detect(), logits, labels, grad)?);
    Ok(())
}

pub unsafe fn cross_entropy_in_place<T: Float>(
    logits: Out<T>,
    labels: *const u32,
    num_labels: usize,
    loss: *mut T,
) -> Result {
    borrow!(logits, labels = (labels, num_labels), loss);
    loss.write(training::run_loss_in_place(Backend::detect(), logits, labels)?);
    Ok(())
}

pub unsafe fn dropout<T: Float>(rng: *mut Rng, probability: f32, x: In<T>, out: Out<T>) -> Result {
    borrow!(rng = Seeded(rng), x, out);
    Ok(training::run_dropout(Backend::detect(), rng, probability, x, out)?)
}

pub unsafe fn dropout_in_place<T: Float>(rng: *mut Rng, probability: f32, x: Out<T>) -> Result {
    borrow!(rng = Seeded(rng), x);
    random::check_probability(probability)?;
    T::dropout(Backend::detect(), rng, probability, x);
    Ok(())
}

pub unsafe fn adam_step<T: Float>(
    options: *const RawAdam<T>,
    step: u32,
    grad: In<T>,
    weights: Out<T>,
    mean: Out<T>,
    square: Out<T>,
) -> Result {
    // SAFETY: the module's contract. This copies it.
    let RawAdam { learning_rate, beta1, beta2, epsilon, weight_decay } =
        *unsafe { peek_one(options) }?;
    let options = Adam { learning_rate, betas: [beta1, beta2], epsilon, weight_decay };
    borrow!(grad, weights, mean, square);
    training::check_adam(
        &options,
        step,
        [grad.layout(), weights.layout(), mean.layout(), square.layout()],
    )?;
    T::adam_step(Backend::detect(), &options, step, grad, [weights, mean, square]);
    Ok(())
}
