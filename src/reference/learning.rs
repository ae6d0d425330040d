//! Activations, softmax, the loss and the optimiser, with libm's functions in `f64`.
//!
//! An in-place operator is defined by its twin here.

use super::{Sum, for_each_index, get, moved, set, sum, tabulate};
use crate::kernel::Over;
use crate::ops::{activation as activations, check_grads, softmax as groups, training};
use crate::{Activation, Adam, Error, Float, Graph, NO_LABEL, View, ViewMut};

/// The definition of [`activate`](crate::activate).
pub fn activate<T: Float>(
    activation: Activation<T>,
    x: View<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    activations::check(activation)?;
    out.layout().check_shape("out", x.shape())?;
    tabulate(&mut out, |index| match (activation, get(&x, index)) {
        (Activation::Sigmoid, x) => x.through_f64(|x| 1.0 / (1.0 + libm::exp(-x))),
        (Activation::Tanh, x) => x.through_f64(libm::tanh),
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
    activations::check(activation)?;
    check_grads(y.layout(), Some(grad_y.layout()), grad_x.layout())?;
    tabulate(&mut grad_x, |index| {
        let (y, grad) = (get(&y, index), get(&grad_y, index));
        match activation {
            Activation::Sigmoid => grad * (y * (T::ONE - y)),
            Activation::Tanh => grad * ((T::ONE - y) * (T::ONE + y)),
            Activation::Relu if y <= T::ZERO => T::ZERO,
            Activation::LeakyRelu(slope) if y <= T::ZERO => grad * slope,
            Activation::Elu(alpha) if y <= T::ZERO => grad * (y + alpha),
            _ => grad,
        }
    });
    Ok(())
}

/// Calls `visit` for each group, with its size and the index of each of its members.
fn for_each_group(
    over: Over,
    shape: &[usize],
    mut visit: impl FnMut(usize, &dyn Fn(usize) -> crate::Shape),
) {
    let axis = if let Over::Axis(axis) = over { axis } else { 0 };
    if shape[axis] == 0 {
        return;
    }
    for_each_index(&moved(shape, axis, 1), |index| match over {
        Over::Axis(_) => visit(shape[axis], &|member| moved(index, axis, member)),
        Over::InEdges(graph) => {
            for positions in graph.row_ranges() {
                let id = |position: usize| {
                    graph.edge_ids().map_or(position, |ids| ids[position] as usize)
                };
                visit(positions.len(), &|member| moved(index, 0, id(positions.start + member)));
            }
        }
    });
}

/// What softmax subtracts from `values`, and what it divides their exponentials by.
fn shift_and_total<T: Float>(values: impl Iterator<Item = T> + Clone) -> (T, T) {
    let max =
        values.clone().fold(-T::INFINITY, |max, value| if value.beats(max) { value } else { max });
    if max == -T::INFINITY {
        return (T::ZERO, T::ONE);
    }
    (max, sum(values.map(|value| (value - max).through_f64(libm::exp))))
}

fn softmax_over<T: Float>(over: Over, x: View<T>, mut out: ViewMut<T>) -> Result<(), Error> {
    groups::check(over, x.layout(), out.layout())?;
    for_each_group(over, x.shape(), |size, member| {
        let (shift, total) = shift_and_total((0..size).map(|at| get(&x, &member(at))));
        for index in (0..size).map(member) {
            set(&mut out, &index, (get(&x, &index) - shift).through_f64(libm::exp) / total);
        }
    });
    Ok(())
}

fn softmax_backward_over<T: Float>(
    over: Over,
    y: View<T>,
    grad_y: View<T>,
    mut grad_x: ViewMut<T>,
) -> Result<(), Error> {
    groups::check_groups(over, "y", y.layout())?;
    check_grads(y.layout(), Some(grad_y.layout()), grad_x.layout())?;
    for_each_group(over, y.shape(), |size, member| {
        let mean = sum((0..size).map(member).map(|index| get(&y, &index) * get(&grad_y, &index)));
        for index in (0..size).map(member) {
            set(&mut grad_x, &index, get(&y, &index) * (get(&grad_y, &index) - mean));
        }
    });
    Ok(())
}

/// The definition of [`softmax`](crate::softmax).
pub fn softmax<T: Float>(x: View<T>, axis: usize, out: ViewMut<T>) -> Result<(), Error> {
    softmax_over(Over::Axis(axis), x, out)
}

/// The definition of [`softmax_backward`](crate::softmax_backward).
pub fn softmax_backward<T: Float>(
    y: View<T>,
    grad_y: View<T>,
    axis: usize,
    grad_x: ViewMut<T>,
) -> Result<(), Error> {
    softmax_backward_over(Over::Axis(axis), y, grad_y, grad_x)
}

/// The definition of [`edge_softmax`](crate::edge_softmax).
pub fn edge_softmax<T: Float>(graph: &Graph, x: View<T>, out: ViewMut<T>) -> Result<(), Error> {
    softmax_over(Over::InEdges(graph), x, out)
}

/// The definition of [`edge_softmax_backward`](crate::edge_softmax_backward).
pub fn edge_softmax_backward<T: Float>(
    graph: &Graph,
    y: View<T>,
    grad_y: View<T>,
    grad_x: ViewMut<T>,
) -> Result<(), Error> {
    softmax_backward_over(Over::InEdges(graph), y, grad_y, grad_x)
}

/// The definition of [`cross_entropy`](crate::cross_entropy).
pub fn cross_entropy<T: Float>(
    logits: View<T>,
    labels: &[u32],
    mut grad: Option<ViewMut<T>>,
) -> Result<T, Error> {
    training::check_loss(logits.layout(), labels, grad.as_ref().map(ViewMut::layout))?;
    let count = T::from_count(labels.iter().filter(|&&label| label != NO_LABEL).count().max(1));
    let (classes, mut loss) = (0..logits.shape()[1], Sum::ZERO);
    if let Some(grad) = &mut grad {
        tabulate(grad, |_| T::ZERO);
    }
    for (row, &label) in labels.iter().enumerate().filter(|&(_, &label)| label != NO_LABEL) {
        let logit = |class| get(&logits, &[row, class]);
        let (shift, total) = shift_and_total(classes.clone().map(logit));
        loss = loss.plus(total.through_f64(libm::log) + (shift - logit(label as usize)));
        let Some(grad) = &mut grad else { continue };
        for class in classes.clone() {
            let wanted = if class == label as usize { T::ONE } else { T::ZERO };
            set(
                grad,
                &[row, class],
                ((logit(class) - shift).through_f64(libm::exp) / total - wanted) / count,
            );
        }
    }
    Ok(loss.total / count)
}

/// The definition of [`adam_step`](crate::adam_step).
pub fn adam_step<T: Float>(
    options: Adam<T>,
    step: u32,
    grad: View<T>,
    mut weights: ViewMut<T>,
    mut mean: ViewMut<T>,
    mut square: ViewMut<T>,
) -> Result<(), Error> {
    training::check_adam(
        &options,
        step,
        [grad.layout(), weights.layout(), mean.layout(), square.layout()],
    )?;
    let ((rate, epsilon), [beta1, beta2]) = (options.corrected(step), options.betas);
    let [floor, square_floor] = options.floors();
    super::update(&mut weights, |index, weight| {
        let g = super::scaled([options.weight_decay, T::ONE], || weight, get(&grad, index));
        let m = beta1 * get(&mean.as_view(), index) + (T::ONE - beta1) * g;
        let v = beta2 * get(&square.as_view(), index) + (T::ONE - beta2) * (g * g);
        let m = if -floor < m && m < floor { T::ZERO } else { m };
        set(&mut mean, index, m);
        set(&mut square, index, if v < square_floor { T::ZERO } else { v });
        weight - rate * m / (v.sqrt() + epsilon)
    });
    Ok(())
}
