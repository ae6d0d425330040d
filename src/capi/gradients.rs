//! The gradients of message passing.

#![allow(clippy::too_many_arguments, reason = "C has no enums that carry their operands")]

use super::argument::{borrow, optional};
use super::graph::{edge_op, message, reducer};
use super::handle::RawGraph;
use super::view::{In, Out};
use super::{Result, Status, enums};
use crate::kernel::{Operand, Reducer, Share};
use crate::ops::graph_backward::{Both, Pass, Wanted, run};
use crate::{Backend, Float, View, ViewMut};

/// Min and max need their winners, and the others take none.
#[inline(always)]
pub fn share<'a>(reduce: i32, arg: Option<&'a View<'a, u32>>) -> Result<Share<'a>> {
    match reducer(reduce, arg.is_some())? {
        Reducer::Sum => Ok(Share::Whole),
        Reducer::Mean => Ok(Share::Mean),
        Reducer::Min | Reducer::Max => arg.map(Share::Winner).ok_or(Status::Null),
    }
}

/// The mode of a gradient that is left out is ignored.
#[inline(always)]
fn wanted<'a, 'b, T>(
    op: i32,
    grads: [(i32, Option<&'a mut ViewMut<'b, T>>); 2],
) -> Result<Both<'a, 'b, T>> {
    let [lhs, rhs] = grads.map(|(mode, view)| {
        view.map(|view| enums::adds(mode).map(|adds| Wanted { name: "", view, adds }))
    });
    let (lhs, rhs) = (lhs.transpose()?, rhs.transpose()?);
    Ok(if enums::op(op)?.1[0] == 1 { [rhs, lhs] } else { [lhs, rhs] })
}

pub unsafe fn gspmm_backward<T: Float>(
    graph: *const RawGraph,
    op: i32,
    reduce: i32,
    src_feat: In<T>,
    edge_feat: In<T>,
    arg: In<u32>,
    grad_out: In<T>,
    src_mode: i32,
    grad_src: Out<T>,
    edge_mode: i32,
    grad_edge: Out<T>,
) -> Result {
    let (decoded, (targets, [lhs, rhs])) = message(op, [src_feat, edge_feat])?;
    borrow!(
        graph,
        lhs,
        rhs,
        arg = optional(arg),
        grad_out,
        grad_src = optional(grad_src),
        grad_edge = optional(grad_edge)
    );
    let pass = Pass::of_gspmm(
        decoded,
        Operand::pair(targets, [lhs, rhs]),
        share(reduce, arg.as_deref())?,
        grad_out,
    );
    Ok(run(
        Backend::detect(),
        graph,
        &pass,
        wanted(op, [(src_mode, grad_src), (edge_mode, grad_edge)])?,
    )?)
}

pub unsafe fn gsddmm_backward<T: Float>(
    graph: *const RawGraph,
    op: i32,
    lhs_on: i32,
    lhs: In<T>,
    rhs_on: i32,
    rhs: In<T>,
    grad_out: In<T>,
    lhs_mode: i32,
    grad_lhs: Out<T>,
    rhs_mode: i32,
    grad_rhs: Out<T>,
) -> Result {
    let (kind, (targets, [lhs, rhs])) = edge_op(op, [lhs_on, rhs_on], [lhs, rhs])?;
    borrow!(
        graph,
        lhs,
        rhs,
        grad_out,
        grad_lhs = optional(grad_lhs),
        grad_rhs = optional(grad_rhs)
    );
    let pass = Pass::of_gsddmm(kind, Operand::pair(targets, [lhs, rhs]), grad_out);
    Ok(run(
        Backend::detect(),
        graph,
        &pass,
        wanted(op, [(lhs_mode, grad_lhs), (rhs_mode, grad_rhs)])?,
    )?)
}
