//! A product with its bias and activation.

use super::elementwise::map;
use crate::micro::matmul::MatMul;
use crate::micro::parts::*;
use crate::plan::{Machine, most_depth};
use crate::view::{Rows, RowsMut};
use crate::{Activation, Backend, Error, spec};

#[inline(always)]
pub fn linear(
    backend: Backend,
    x: Rows<f32>,
    weights: &[f32],
    bias: Option<&[f32]>,
    activation: Option<Activation<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    let out = out.as_rows();
    spec::compact::check_linear(x.shape(), weights.len(), bias.map(<[f32]>::len), out.shape())?;
    activation.map_or(Ok(()), spec::activations::check_parameter)?;
    if out.is_empty() {
        return Ok(());
    }
    let ([rows, depth], [_, columns]) = (x.shape(), out.shape());
    let matrix = |rows: Line<f32>| Matrix { first: rows.first, steps: [rows.step, 1] };
    let product = MatMul {
        rows,
        depth,
        columns,
        a: matrix(x.line()),
        b: matrix(Line::new(weights.as_ptr(), columns as isize)),
        old: matrix(bias.map_or(Line::NONE, |bias| Line::new(bias.as_ptr(), 0))),
        c: matrix(out.line()),
        finish: if bias.is_some() { Scaled::ADD } else { Scaled::WRITE },
    };
    let machine = Machine::of::<f32>(backend).for_width(columns);
    // SAFETY: all are row-major and have these lengths, and `out` is mutable.
    unsafe {
        product.run::<false>(machine.backend, most_depth(machine));
        if let Some(activation) = activation {
            map::<2, false>(backend, activation, [out, out]);
        }
    }
    Ok(())
}
