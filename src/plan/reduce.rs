//! The loops of a reduction along an axis. A sum is a product with a vector of ones.

use super::{MatVecPlan, Planned, ShapeMismatch, require};
use crate::micro::parts::{Axis, Walk};
use crate::view::{Axes, Layout};

/// Plans `others` over `x` and `out`, but for `axis`. Returns the length and step of a lane.
#[inline(never)]
pub fn plan_lanes(
    x: &Layout,
    axis: usize,
    out: &Layout,
    others: &mut Walk<2>,
) -> Planned<(usize, isize)> {
    let (len, step) = x.axis(axis).or(Err(ShapeMismatch))?;
    if out.is_empty() {
        return Ok(None);
    }
    let (lens, strides) = x.without_axis(axis);
    others.plan_any_order(out.shape(), &[Axes { lens: &lens, strides: &strides }, out.axes()]);
    Ok(Some((if x.is_empty() { 0 } else { len }, step)))
}

/// Plans `others` over `x`, but for the axis that `out` keeps. Returns the sum of one of its runs.
#[inline(always)]
pub fn plan_sum_except(
    x: &Layout,
    kept: usize,
    out: &Layout,
    others: &mut Walk<1>,
) -> Planned<MatVecPlan> {
    let (rows, row_step) = x.axis(kept).or(Err(ShapeMismatch))?;
    let (out_len, y_step) = out.axis(0).unwrap_or((1, 0));
    require(out_len == rows)?;
    if !x.is_empty() {
        others.plan_across(kept, &[x.axes()]);
        others.follow_memory();
    }
    let Axis { len, strides: [column_step] } = *others.run();
    let (columns, a_steps) = (if x.is_empty() { 0 } else { len }, [row_step, column_step]);
    Ok((!out.is_empty()).then_some(MatVecPlan { rows, columns, a_steps, x_step: 0, y_step }))
}
