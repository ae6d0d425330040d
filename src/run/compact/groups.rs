//! Softmax over rows or in-edges, and normalisation and reductions within rows.

use super::elementwise::map;
use crate::error::check_len;
use crate::micro::elementwise::DivideBy;
use crate::micro::gemv::MatVec;
use crate::micro::parts::{Axis, Indices, Members, Scaled, Walk};
use crate::micro::reduce::{Winners, greatest};
use crate::micro::softmax::{Exp, LogSoftmax};
use crate::plan::{Machine, MatVecPlan};
use crate::run::layer_norm::lanes;
use crate::run::softmax::{for_each_group, normalise_groups};
use crate::spec::compact::{check_shape, group_width};
use crate::spec::elementwise::check_not_negative;
use crate::target::HAS_ROOM;
use crate::view::{Rows, RowsMut};
use crate::{Backend, Error, Graph, Reduce};

fn walk_of(axis: Axis<2>) -> Walk<2> {
    let mut walk = Walk::new();
    if axis.len > 1 {
        walk.wrap(axis);
    }
    walk
}

/// Over the in-edges of each node of `graph`, or without one over each row.
#[inline(always)]
pub fn softmax(
    backend: Backend,
    graph: Option<&Graph>,
    x: Option<Rows<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    let (out, x) = (out.as_rows(), x.unwrap_or(out.as_rows()));
    let [rows, width] = x.shape();
    if let Some(graph) = graph {
        graph.check_whole()?;
        check_shape("x", [graph.num_edges(), width], x.shape())?;
    }
    check_shape("out", x.shape(), out.shape())?;
    if out.is_empty() {
        return Ok(());
    }
    let down = Axis { len: rows, strides: [out.line().step, x.line().step] };
    let across = Axis { len: width, strides: [1; 2] };
    let (indptr, indices, along, others) = match graph {
        Some(graph) => (graph.indptr(), Indices::of(graph.edge_ids()), down, across),
        None => (&[][..], Indices::POSITIONS, across, down),
    };
    let adjoin = indices == Indices::POSITIONS && along.is_unit();
    let members = &Members { indptr, len: along.len, indices, steps: along.strides, adjoin };
    // SAFETY: the members and the walk are the two axes of both, and `out` is mutable.
    unsafe {
        normalise_groups(
            backend,
            [out.line().first, x.line().first],
            members,
            &walk_of(others),
            || {
                map::<1, false>(backend, Exp, [out]);
                Ok::<_, Error>(())
            },
        )
    }
}

#[inline(always)]
pub fn log_softmax(backend: Backend, x: Option<Rows<f32>>, out: RowsMut<f32>) -> Result<(), Error> {
    let (out, x) = (out.as_rows(), x.unwrap_or(out.as_rows()));
    check_shape("out", x.shape(), out.shape())?;
    let ([rows, len], [to, from]) = (x.shape(), [out.line(), x.line()]);
    let members =
        &Members { indptr: &[], len, indices: Indices::POSITIONS, steps: [1; 2], adjoin: true };
    let others = &walk_of(Axis { len: rows, strides: [to.step, from.step] });
    if !out.is_empty() {
        // SAFETY: the members and the walk are the two axes of both, and `out` is mutable.
        unsafe { for_each_group(backend, LogSoftmax([to.first, from.first]), members, others) };
    }
    Ok(())
}

#[inline(always)]
pub fn layer_norm(
    backend: Backend,
    x: Option<Rows<f32>>,
    [weight, bias]: [Option<&[f32]>; 2],
    epsilon: f32,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    let (out, x) = (out.as_rows(), x.unwrap_or(out.as_rows()));
    let ([rows, len], [to, from]) = (x.shape(), [out.line(), x.line()]);
    check_shape("out", x.shape(), out.shape())?;
    check_len("weight", len, weight.map_or(len, <[f32]>::len))?;
    check_len("bias", len, bias.map_or(len, <[f32]>::len))?;
    check_not_negative("epsilon", epsilon)?;
    let lane = Axis { len, strides: [1, 1, weight.is_some().into(), bias.is_some().into()] };
    let [weight, bias] =
        [weight.unwrap_or(&[1.0]), bias.unwrap_or(&[-0.0])].map(|all| all.as_ptr().cast_mut());
    let (rows, backend) = (
        Axis { len: rows, strides: [to.step, from.step, 0, 0] },
        Machine::of::<f32>(backend).for_width(len).backend,
    );
    if len > 0 {
        // SAFETY: each has the lane, or repeats one element, and `out` is mutable.
        unsafe {
            lanes::<f32, false>(
                backend,
                [to.first, from.first, weight, bias],
                [&lane, &rows],
                epsilon,
            )
        };
    }
    Ok(())
}

#[inline(always)]
pub fn reduce_features(
    backend: Backend,
    reduce: Reduce,
    x: Rows<f32>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    let (out, [rows, width], groups) = (out.as_rows(), x.shape(), out.shape()[1]);
    check_shape("out", [rows, groups], out.shape())?;
    let len = group_width("out", width, groups)?;
    let (one, [from, to]) = (1.0, [x.line(), out.line()]);
    // SAFETY: a group is `len` columns of `x` and one of `out`, which is mutable.
    unsafe {
        for group in 0..if rows > 0 { groups } else { 0 } {
            let (x, y) = (from.first.wrapping_add(group * len), to.first.add(group));
            if reduce.sums() || len == 0 {
                let plan = MatVecPlan {
                    rows,
                    columns: len,
                    a_steps: [from.step, 1],
                    x_step: 0,
                    y_step: to.step,
                };
                MatVec::at(backend, [x, &one], y, plan, Scaled::WRITE).run(backend);
            } else {
                let sign = if reduce == Reduce::Min { -0.0 } else { 0.0 };
                let pass = Winners { x, sign, values: y, indices: core::ptr::null_mut() };
                let members = Members {
                    indptr: &[],
                    len,
                    indices: Indices::POSITIONS,
                    steps: [1, 0],
                    adjoin: true,
                };
                for_each_group(
                    backend,
                    pass,
                    &members,
                    &walk_of(Axis { len: rows, strides: [from.step, to.step] }),
                );
            }
        }
        if reduce == Reduce::Mean && len > 1 {
            map::<1, false>(backend, DivideBy(len as f32), [out]);
        }
    }
    Ok(())
}

/// Writes the least or greatest of each column.
///
/// # Safety
/// - `x` is not empty, and `to` is writable for its width.
#[inline(always)]
pub(super) unsafe fn pool_extremes(backend: Backend, reduce: Reduce, x: Rows<f32>, to: *mut f32) {
    let ([len, width], from) = (x.shape(), x.line());
    // SAFETY: the members are the rows of `x`, and the others its columns.
    unsafe {
        if !HAS_ROOM {
            let factor = if reduce == Reduce::Min { -1.0 } else { 1.0 };
            for column in 0..width {
                *to.add(column) = factor * greatest(from.shifted(column as isize), len, factor);
            }
            return;
        }
        let sign = if reduce == Reduce::Min { -0.0 } else { 0.0 };
        let pass = Winners { x: from.first, sign, values: to, indices: core::ptr::null_mut() };
        let members = Members {
            indptr: &[],
            len,
            indices: Indices::POSITIONS,
            steps: [from.step, 0],
            adjoin: false,
        };
        for_each_group(backend, pass, &members, &walk_of(Axis { len: width, strides: [1; 2] }));
    }
}
