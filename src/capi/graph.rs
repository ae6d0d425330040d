//! Making graphs, and passing messages over them.

#![allow(clippy::too_many_arguments, reason = "the C signatures are fixed")]

use super::argument::{borrow, optional};
use super::claims::peek_one;
use super::enums::{self, Sides};
use super::handle::RawGraph;
use super::view::{In, Out, RawShape};
use super::{Result, Status};
use crate::error::check_count;
use crate::kernel::{Op, Operand, Reducer, Target};
use crate::ops::gsddmm::Kind;
use crate::{Backend, Float, Graph, ops};

pub unsafe fn graph_from_coo(
    graph: *mut RawGraph,
    num_src: usize,
    num_dst: usize,
    num_edges: usize,
    src: *const u32,
    dst: *const u32,
    storage: *mut u32,
    storage_len: usize,
) -> Result {
    borrow!(
        graph,
        src = (src, num_edges),
        dst = (dst, num_edges),
        storage = (storage, storage_len)
    );
    graph.write(RawGraph::new(&Graph::from_coo(num_src, num_dst, src, dst, storage)?));
    Ok(())
}

pub unsafe fn graph_from_csr(
    graph: *mut RawGraph,
    num_src: usize,
    num_dst: usize,
    num_edges: usize,
    indptr: *const u32,
    src: *const u32,
    edge_id: *const u32,
    scratch: *mut u32,
    scratch_len: usize,
) -> Result {
    check_count("num_dst", num_dst)?;
    let edge_id = optional(edge_id).map(|ids| (ids, num_edges));
    let scratch = edge_id.map(|_| (scratch, scratch_len));
    borrow!(graph, indptr = (indptr, num_dst + 1), src = (src, num_edges), edge_id, scratch);
    let checked = match edge_id.zip(scratch) {
        Some((ids, scratch)) => Graph::from_csr_with_ids(num_src, indptr, src, ids, scratch),
        None => Graph::from_csr(num_src, indptr, src),
    };
    graph.write(RawGraph::new(&checked?));
    Ok(())
}

pub unsafe fn graph_rows(
    part: *mut RawGraph,
    graph: *const RawGraph,
    begin: usize,
    end: usize,
) -> Result {
    // SAFETY: the module's contract. This copies it, so `part` may be `graph` itself.
    let raw = *unsafe { peek_one(graph) }?;
    borrow!(part, graph);
    graph.rows(begin..end)?;
    part.write(raw.with_rows(begin..end));
    Ok(())
}

pub unsafe fn graph_reversed(
    reversed: *mut RawGraph,
    graph: *const RawGraph,
    storage: *mut u32,
    storage_len: usize,
) -> Result {
    borrow!(reversed, graph, storage = (storage, storage_len));
    reversed.write(RawGraph::new(&graph.reversed(storage)?));
    Ok(())
}

pub unsafe fn graph_with_self_loops(
    looped: *mut RawGraph,
    graph: *const RawGraph,
    storage: *mut u32,
    storage_len: usize,
) -> Result {
    borrow!(looped, graph, storage = (storage, storage_len));
    looped.write(RawGraph::new(&graph.with_self_loops(storage)?));
    Ok(())
}

pub unsafe fn graph_size(
    graph: *const RawGraph,
    num_src: *mut usize,
    num_dst: *mut usize,
    num_edges: *mut usize,
) -> Result {
    borrow!(graph, num_src, num_dst, num_edges);
    num_src.write(graph.num_src());
    num_dst.write(graph.num_dst());
    num_edges.write(graph.num_edges());
    Ok(())
}

pub unsafe fn graph_in_degrees(graph: *const RawGraph, out: *mut u32, out_len: usize) -> Result {
    borrow!(graph, out = (out, out_len));
    Ok(graph.in_degrees(out)?)
}

pub unsafe fn graph_out_degrees(graph: *const RawGraph, out: *mut u32, out_len: usize) -> Result {
    borrow!(graph, out = (out, out_len));
    Ok(graph.out_degrees(out)?)
}

/// The two operands that an op uses, and what they lie on. A copy takes its one operand twice.
pub type Used<T> = ([Target; 2], [In<T>; 2]);

fn pick<T: Copy>(both: [T; 2], sides: Sides) -> [T; 2] {
    sides.map(|side| both[side & 1])
}

#[inline(always)]
pub fn message<T>(op: i32, operands: [In<T>; 2]) -> Result<(Op, Used<T>)> {
    let (Kind::Map(op), sides) = enums::op(op)? else { return Err(Status::BadEnum) };
    Ok((op, (pick([Target::Src, Target::Edge], sides), pick(operands, sides))))
}

#[inline(always)]
pub fn edge_op<T>(op: i32, targets: [i32; 2], operands: [In<T>; 2]) -> Result<(Kind, Used<T>)> {
    let (kind, sides) = enums::op(op)?;
    let [lhs_on, rhs_on] = pick(targets, sides);
    Ok((kind, ([enums::target(lhs_on)?, enums::target(rhs_on)?], pick(operands, sides))))
}

/// The reducer of a call that may have winning edges.
#[inline(always)]
pub fn reducer(reduce: i32, has_arg: bool) -> Result<Reducer> {
    match enums::reduce(reduce)?.into() {
        Reducer::Sum | Reducer::Mean if has_arg => Err(Status::UnexpectedArg),
        reducer => Ok(reducer),
    }
}

pub unsafe fn gcn_norm<T: Float>(
    graph: *const RawGraph,
    weights: Out<T>,
    scratch: *mut u32,
    scratch_len: usize,
) -> Result {
    borrow!(graph, weights, scratch = (scratch, scratch_len));
    Ok(ops::gcn_norm::run(Backend::detect(), graph, weights, scratch)?)
}

pub unsafe fn gspmm<T: Float>(
    graph: *const RawGraph,
    op: i32,
    reduce: i32,
    src_feat: In<T>,
    edge_feat: In<T>,
    out: Out<T>,
    arg: Out<u32>,
) -> Result {
    let (op, (targets, [lhs, rhs])) = message(op, [src_feat, edge_feat])?;
    let reducer = reducer(reduce, !arg.is_null())?;
    borrow!(graph, lhs, rhs, out, arg = optional(arg));
    let operands = Operand::pair(targets, [lhs, rhs]);
    Ok(ops::gspmm::run(Backend::detect(), graph, op, operands, reducer, out, arg)?)
}

pub unsafe fn gspmm_shape<T: Float>(
    graph: *const RawGraph,
    op: i32,
    src_feat: In<T>,
    edge_feat: In<T>,
    shape: *mut RawShape,
) -> Result {
    let (_, (targets, [lhs, rhs])) = message(op, [src_feat, edge_feat])?;
    borrow!(graph, lhs, rhs, shape);
    let operands = Operand::pair(targets, [lhs, rhs]).map(Operand::placed);
    shape.write(RawShape::new(&ops::gspmm::output_shape(graph, operands)?)?);
    Ok(())
}

pub unsafe fn gsddmm<T: Float>(
    graph: *const RawGraph,
    op: i32,
    lhs_on: i32,
    lhs: In<T>,
    rhs_on: i32,
    rhs: In<T>,
    out: Out<T>,
) -> Result {
    let (kind, (targets, [lhs, rhs])) = edge_op(op, [lhs_on, rhs_on], [lhs, rhs])?;
    borrow!(graph, lhs, rhs, out);
    Ok(ops::gsddmm::run(Backend::detect(), graph, kind, Operand::pair(targets, [lhs, rhs]), out)?)
}

pub unsafe fn gsddmm_shape<T: Float>(
    graph: *const RawGraph,
    op: i32,
    lhs_on: i32,
    lhs: In<T>,
    rhs_on: i32,
    rhs: In<T>,
    shape: *mut RawShape,
) -> Result {
    let (kind, (targets, [lhs, rhs])) = edge_op(op, [lhs_on, rhs_on], [lhs, rhs])?;
    borrow!(graph, lhs, rhs, shape);
    let operands = Operand::pair(targets, [lhs, rhs]).map(Operand::placed);
    shape.write(RawShape::new(&ops::gsddmm::output_shape(graph, kind, operands)?)?);
    Ok(())
}
