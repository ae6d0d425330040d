//! Matrix-vector products, grids and their axes.

use super::{Sum, for_each_index, get, scaled, sum, tabulate};
use crate::ops::{gemv as products, meshgrid as grids, ranges};
use crate::{Error, Float, Indexing, Number, Stack, View, ViewMut, meshgrid_stacked_shape};

/// The definition of [`mv`](crate::mv).
pub fn mv<T: Float>(a: View<T>, x: View<T>, y: ViewMut<T>) -> Result<(), Error> {
    gemv(T::ONE, a, x, T::ZERO, y)
}

/// The definition of [`gemv`](crate::gemv).
pub fn gemv<T: Float>(
    alpha: T,
    a: View<T>,
    x: View<T>,
    beta: T,
    mut y: ViewMut<T>,
) -> Result<(), Error> {
    y.layout().check_vector("y", products::count_rows(a.layout(), x.layout())?)?;
    super::update(&mut y, |index, old| {
        let terms = (0..x.len()).map(|at| get(&a, &[index[0], at]) * get(&x, &[at]));
        scaled([alpha, beta], || sum(terms), old)
    });
    Ok(())
}

/// The definition of [`mv_backward`](crate::mv_backward).
pub fn mv_backward<T: Float>(
    a: View<T>,
    x: View<T>,
    grad_y: View<T>,
    grad_a: Option<ViewMut<T>>,
    grad_x: Option<ViewMut<T>>,
) -> Result<(), Error> {
    let grads = [&grad_a, &grad_x].map(|grad| grad.as_ref().map(ViewMut::layout));
    products::check_backward(a.layout(), x.layout(), grad_y.layout(), grads)?;
    if let Some(mut grad_a) = grad_a {
        tabulate(&mut grad_a, |index| get(&grad_y, &index[..1]) * get(&x, &index[1..]));
    }
    grad_x.map_or(Ok(()), |grad_x| mv(a.transpose(), grad_y, grad_x))
}

/// The definition of [`meshgrid`](crate::meshgrid).
pub fn meshgrid<T: Copy>(
    inputs: &[View<T>],
    indexing: Indexing,
    outputs: &mut [ViewMut<T>],
) -> Result<(), Error> {
    grids::check_outputs(inputs, indexing, outputs)?;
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
    let axis = grids::check_backward(which, indexing, grad_grid.layout(), grad_input.layout())?;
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

/// The definition of [`linspace`](crate::linspace): NumPy's steps in `f64`, and in `f32` or over a
/// span that overflows, fractions of the span from the nearer end.
pub fn linspace<T: Float>(start: T, stop: T, mut out: ViewMut<T>) -> Result<(), Error> {
    ranges::check_linspace(start, stop, out.layout())?;
    let (last, span) = (out.len().saturating_sub(1), stop - start);
    let fraction = |steps| T::from_count(steps) / T::from_count(last);
    let part = |steps| {
        let half_span = stop * T::HALF - start * T::HALF;
        if span.is_finite() { fraction(steps) * span } else { fraction(2 * steps) * half_span }
    };
    let (step, follows_numpy) =
        (span / T::from_count(last), size_of::<T>() == 8 && span.is_finite());
    tabulate(&mut out, |index| match index[0] {
        0 => start,
        at if at == last => stop,
        at if follows_numpy && step != T::ZERO => start + T::from_count(at) * step,
        at if follows_numpy || at <= last / 2 => start + part(at),
        at => stop - part(last - at),
    });
    Ok(())
}

/// The definition of [`arange`](crate::arange).
pub fn arange<N: Number>(start: N, step: N, mut out: ViewMut<N>) -> Result<(), Error> {
    ranges::check_arange(start, step, out.layout())?;
    tabulate(&mut out, |index| start.stepped(step, index[0] as u32));
    Ok(())
}
