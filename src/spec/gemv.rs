//! The shapes of a matrix-vector product.

use crate::Error;
use crate::view::Layout;

#[inline(always)]
pub fn count_rows(a: &Layout, x: &Layout) -> Result<usize, Error> {
    let [rows, columns] = a.lens("a")?;
    x.check_vector("x", columns)?;
    Ok(rows)
}

pub fn check_backward(
    a: &Layout,
    x: &Layout,
    grad_y: &Layout,
    [grad_a, grad_x]: [Option<&Layout>; 2],
) -> Result<(), Error> {
    grad_y.check_vector("grad_y", count_rows(a, x)?)?;
    grad_a.map_or(Ok(()), |grad| grad.check_shape("grad_a", a.shape()))?;
    grad_x.map_or(Ok(()), |grad| grad.check_shape("grad_x", x.shape()))
}
