//! Matrix products.

use super::elements::{get, scaled, sum, update};
use super::elementwise::binary_in_place;
use crate::{Arithmetic, Error, Float, View, ViewMut, spec};

/// The definition of [`matmul`](crate::matmul).
pub fn matmul<T: Float>(
    alpha: T,
    a: View<T>,
    b: View<T>,
    beta: T,
    mut c: ViewMut<T>,
) -> Result<(), Error> {
    c.layout().check_shape("c", &spec::matmul::product_lens(a.layout(), b.layout())?)?;
    update(&mut c, |index, old| {
        let terms = (0..a.shape()[1]).map(|at| get(&a, &[index[0], at]) * get(&b, &[at, index[1]]));
        scaled([alpha, beta], || sum(terms), old)
    });
    Ok(())
}

/// The definition of [`linear`](crate::linear).
pub fn linear<T: Float>(
    x: View<T>,
    weight: View<T>,
    bias: Option<View<T>>,
    mut y: ViewMut<T>,
) -> Result<(), Error> {
    spec::matmul::check_linear(
        x.layout(),
        weight.layout(),
        bias.as_ref().map(View::layout),
        y.layout(),
    )?;
    matmul(T::ONE, x, weight.transpose(), T::ZERO, y.reborrow())?;
    bias.map_or(Ok(()), |bias| binary_in_place(Arithmetic::Add, y, bias))
}
