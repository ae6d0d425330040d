//! The shapes of matrix products.

use crate::Error;
use crate::view::Layout;

#[inline]
pub fn product_lens(a: &Layout, b: &Layout) -> Result<[usize; 2], Error> {
    let ([rows, depth], [_, columns]) = (a.lens("a")?, b.lens("b")?);
    b.check_rows("b", depth)?;
    Ok([rows, columns])
}

pub fn linear_lens(x: &Layout, weight: &Layout) -> Result<[usize; 2], Error> {
    let ([rows, inputs], [outputs, _]) = (x.lens("x")?, weight.lens("weight")?);
    weight.check_shape("weight", &[outputs, inputs])?;
    Ok([rows, outputs])
}

pub fn check_linear(
    x: &Layout,
    weight: &Layout,
    bias: Option<&Layout>,
    y: &Layout,
) -> Result<(), Error> {
    let lens = linear_lens(x, weight)?;
    bias.map_or(Ok(()), |bias| bias.check_vector("bias", lens[1]))?;
    y.check_shape("y", &lens)
}
