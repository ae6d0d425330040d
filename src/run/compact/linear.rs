//! A product with its bias and activation, and pooling, whose sum is a product with ones.

use super::elementwise::map;
use super::groups::pool_extremes;
use crate::micro::gemv::MatVec;
use crate::micro::matmul::MatMul;
use crate::micro::parts::{Line, Matrix, Scaled};
use crate::plan::{Machine, MatVecPlan, most_depth};
use crate::view::{Rows, RowsMut};
use crate::{Activation, Backend, Error, Reduce, spec};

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
    let product = MatMul {
        rows,
        depth,
        columns,
        a: Matrix::from_rows(x.line()),
        b: Matrix::from_rows(Line::new(weights.as_ptr(), columns as isize)),
        old: Matrix::from_rows(bias.map_or(Line::NONE, |bias| Line::new(bias.as_ptr(), 0))),
        c: Matrix::from_rows(out.line()),
        finish: if bias.is_some() { Scaled::ADD } else { Scaled::WRITE },
    };

    // SAFETY: all are row-major and have these lengths, and `out` is mutable.
    unsafe {
        multiply(backend, &product);
        if let Some(activation) = activation {
            map::<2, false>(backend, activation, [out, out]);
        }
    }
    Ok(())
}

#[inline(always)]
pub fn pool(
    backend: Backend,
    reduce: Reduce,
    x: Rows<f32>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    let ([rows, width], from, to) = (x.shape(), x.line(), out.as_rows().line());
    spec::compact::check_shape("out", [1, width], out.shape())?;
    if width == 0 {
        return Ok(());
    }
    let (one, has_lanes) = (1.0, Machine::of::<f32>(backend).lanes() > 1);
    // SAFETY: `out` is a mutable row of the width of `x`. The one row of `a` may have any steps.
    unsafe {
        if !reduce.sums() && rows > 0 {
            pool_extremes(backend, reduce, x, to.first);
            return Ok(());
        }
        if has_lanes {
            let plan = MatVecPlan {
                rows: width,
                columns: rows,
                a_steps: [1, from.step],
                x_step: 0,
                y_step: 1,
            };
            MatVec::at(backend, [from.first, &one], to.first, plan, Scaled::WRITE).run(backend);
        } else {
            let (a, c) = (
                Matrix { first: (&raw const one).cast_mut(), steps: [0; 2] },
                Matrix::from_rows(to),
            );
            multiply(
                backend,
                &MatMul {
                    rows: 1,
                    depth: rows,
                    columns: width,
                    a,
                    b: Matrix::from_rows(from),
                    old: c,
                    c,
                    finish: Scaled::WRITE,
                },
            );
        }
        if reduce == Reduce::Mean && rows > 1 {
            core::slice::from_raw_parts_mut(to.first, width)
                .iter_mut()
                .for_each(|sum| *sum /= rows as f32);
        }
    }
    Ok(())
}

/// # Safety
/// - The product is valid.
/// - α is 1, β is 0 or 1, and all rows are contiguous, but for an `a` of one.
#[inline(always)]
unsafe fn multiply(backend: Backend, product: &MatMul<Scaled<f32>>) {
    let machine = Machine::of::<f32>(backend).for_width(product.columns);
    // SAFETY: `run` asks the same.
    unsafe { product.run::<false>(machine.backend, most_depth(machine)) }
}
