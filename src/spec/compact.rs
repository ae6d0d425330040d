//! The shapes that the compact tier takes. In place, an input is the output.

use crate::error::{check_domain, check_len};
use crate::graph::check_indices;
use crate::{Error, Graph};

/// The number of rows, and their width.
type Lens = [usize; 2];

#[inline(always)]
pub fn check_shape(operand: &'static str, expected: Lens, actual: Lens) -> Result<(), Error> {
    let axis = usize::from(expected[0] == actual[0]);
    if expected[0] != actual[0] || expected[1] != actual[1] {
        return Err(Error::WrongShape {
            operand,
            axis,
            expected: expected[axis],
            actual: actual[axis],
        });
    }
    Ok(())
}

/// Each length is that of `out`, or 1.
#[inline(always)]
pub fn check_broadcasts(operand: &'static str, out: Lens, actual: Lens) -> Result<(), Error> {
    let fitting = |axis: usize| if actual[axis] == 1 { 1 } else { out[axis] };
    check_shape(operand, [fitting(0), fitting(1)], actual)
}

#[inline(always)]
pub fn check_linear(
    [rows, inputs]: Lens,
    weights: usize,
    bias: Option<usize>,
    out: Lens,
) -> Result<(), Error> {
    check_shape("out", [rows, out[1]], out)?;
    check_len("weights", inputs.saturating_mul(out[1]), weights)?;
    check_len("bias", out[1], bias.unwrap_or(out[1]))
}

/// Returns how many columns each weight scales.
#[inline(always)]
pub fn check_aggregate(
    graph: &Graph,
    x: Lens,
    weights: Option<Lens>,
    out: Lens,
) -> Result<usize, Error> {
    check_shape("x", [graph.num_src(), x[1]], x)?;
    check_shape("out", [graph.num_dst(), x[1]], out)?;
    head_width(graph.num_edges(), x[1], weights)
}

#[inline(always)]
fn head_width(edges: usize, width: usize, weights: Option<Lens>) -> Result<usize, Error> {
    let Some(weights) = weights else { return Ok(width) };
    check_shape("weights", [edges, weights[1]], weights)?;
    group_width("weights", width, weights[1])
}

#[inline(always)]
pub fn group_width(operand: &'static str, width: usize, groups: usize) -> Result<usize, Error> {
    let each = width.checked_div(groups).unwrap_or(0);
    check_domain(
        groups > 0 && each * groups == width,
        operand,
        "of a width that divides that of x",
    )?;
    Ok(each)
}

/// Returns how many columns each weight scales.
#[inline(always)]
pub fn check_edge_list(
    [src, dst]: [&[u32]; 2],
    weights: Option<Lens>,
    x: Lens,
    adds_own: bool,
    out: Lens,
) -> Result<usize, Error> {
    check_shape("out", [if adds_own { x[0] } else { out[0] }, x[1]], out)?;
    check_len("dst", src.len(), dst.len())?;
    check_indices("src", src, x[0])?;
    check_indices("dst", dst, out[0])?;
    head_width(src.len(), x[1], weights)
}

/// `picked` has the rows of `whole` that `index` names.
#[inline(always)]
pub fn check_picks(
    whole: Lens,
    index: &[u32],
    (operand, picked): (&'static str, Lens),
) -> Result<(), Error> {
    check_shape(operand, [index.len(), whole[1]], picked)?;
    check_indices("index", index, whole[0])
}
