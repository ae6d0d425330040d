//! Coordinate grids.

use super::elements::{Sum, for_each_index, get, tabulate};
use crate::{Error, Float, Indexing, Stack, View, ViewMut, meshgrid_stacked_shape, spec};

/// The definition of [`meshgrid`](crate::meshgrid).
pub fn meshgrid<T: Copy>(
    inputs: &[View<T>],
    indexing: Indexing,
    outputs: &mut [ViewMut<T>],
) -> Result<(), Error> {
    spec::meshgrid::check_outputs(inputs, indexing, outputs)?;
    for (which, out) in outputs.iter_mut().enumerate() {
        tabulate(out, |index| coordinate(inputs, indexing, which, index));
    }
    Ok(())
}

/// The definition of [`meshgrid_stacked`](crate::meshgrid_stacked).
pub fn meshgrid_stacked<T: Copy>(
    inputs: &[View<T>],
    indexing: Indexing,
    stack: Stack,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    out.layout().check_shape("out", &meshgrid_stacked_shape(inputs, indexing, stack)?)?;
    tabulate(&mut out, |index| match stack {
        Stack::First => coordinate(inputs, indexing, index[0], &index[1..]),
        Stack::Last => coordinate(inputs, indexing, index[inputs.len()], &index[..inputs.len()]),
    });
    Ok(())
}

fn coordinate<T: Copy>(inputs: &[View<T>], indexing: Indexing, which: usize, point: &[usize]) -> T {
    get(&inputs[which], &[point[indexing.axis(which, inputs.len())]])
}

/// The definition of [`meshgrid_backward`](crate::meshgrid_backward).
pub fn meshgrid_backward<T: Float>(
    which: usize,
    indexing: Indexing,
    grad_grid: View<T>,
    mut grad_input: ViewMut<T>,
) -> Result<(), Error> {
    let axis =
        spec::meshgrid::check_backward(which, indexing, grad_grid.layout(), grad_input.layout())?;
    tabulate(&mut grad_input, |index| {
        let plane = grad_grid
            .select(axis, index.first().map_or(0, |&at| at))
            .expect("the shapes were checked");
        let mut total = Sum::ZERO;
        for_each_index(plane.shape(), |within| total = total.plus(get(&plane, within)));
        total.total
    });
    Ok(())
}
