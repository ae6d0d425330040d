//! Softmax, with libm's exponential in `f64`.

use super::elements::{for_each_index, get, moved, set, sum};
use crate::spec::{Over, check_grads};
use crate::{Error, Float, Graph, Shape, View, ViewMut, spec};

/// Calls `visit` for each group, with its size and the index of each of its members.
fn for_each_group(
    over: Over,
    shape: &[usize],
    mut visit: impl FnMut(usize, &dyn Fn(usize) -> Shape),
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
pub(super) fn shift_and_total<T: Float>(values: impl Iterator<Item = T> + Clone) -> (T, T) {
    let max =
        values.clone().fold(-T::INFINITY, |max, value| if value.beats(max) { value } else { max });
    if max == -T::INFINITY {
        return (T::ZERO, T::ONE);
    }
    (max, sum(values.map(|value| (value - max).through_f64(libm::exp))))
}

fn softmax_over<T: Float>(over: Over, x: View<T>, mut out: ViewMut<T>) -> Result<(), Error> {
    spec::softmax::check(over, x.layout(), out.layout())?;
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
    spec::softmax::check_groups(over, "y", y.layout())?;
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

/// The definition of [`log_softmax`](crate::log_softmax).
pub fn log_softmax<T: Float>(x: View<T>, axis: usize, mut out: ViewMut<T>) -> Result<(), Error> {
    spec::softmax::check(Over::Axis(axis), x.layout(), out.layout())?;
    for_each_group(Over::Axis(axis), x.shape(), |size, member| {
        let (shift, total) = shift_and_total((0..size).map(|at| get(&x, &member(at))));
        for index in (0..size).map(member) {
            set(&mut out, &index, get(&x, &index) - shift - total.through_f64(libm::log));
        }
    });
    Ok(())
}
