//! Matrix-vector products.

use super::elements::{get, scaled, sum, tabulate, update};
use crate::{Error, Float, View, ViewMut, spec};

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
    y.layout().check_vector("y", spec::gemv::count_rows(a.layout(), x.layout())?)?;
    update(&mut y, |index, old| {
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
    spec::gemv::check_backward(a.layout(), x.layout(), grad_y.layout(), grads)?;
    if let Some(mut grad_a) = grad_a {
        tabulate(&mut grad_a, |index| get(&grad_y, &index[..1]) * get(&x, &index[1..]));
    }
    grad_x.map_or(Ok(()), |grad_x| mv(a.transpose(), grad_y, grad_x))
}
