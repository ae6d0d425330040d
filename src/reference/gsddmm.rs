//! One result for each edge.

use super::elements::{for_each_index, read, set, sum};
use crate::{Edge, EdgeOp, Error, Float, Graph, MAX_AXES, On, View, ViewMut};

/// The definition of [`gsddmm`](crate::gsddmm).
pub fn gsddmm<T: Float>(graph: &Graph, op: EdgeOp<T>, mut out: ViewMut<T>) -> Result<(), Error> {
    let shape = op.output_shape(graph)?;
    out.layout().check_shape("out", &shape)?;
    let index = &mut [0; MAX_AXES][..shape.len()];
    for edge in graph.edges() {
        for_each_index(&shape[1..], |feature| {
            let of = |operand| read_on(operand, edge, feature);
            let value = match &op {
                EdgeOp::Add(lhs, rhs) => of(lhs) + of(rhs),
                EdgeOp::Sub(lhs, rhs) => of(lhs) - of(rhs),
                EdgeOp::Mul(lhs, rhs) => of(lhs) * of(rhs),
                EdgeOp::Div(lhs, rhs) => of(lhs) / of(rhs),
                EdgeOp::Copy(only) => of(only),
                EdgeOp::Dot(lhs, rhs) => dot(lhs, rhs, edge, feature),
            };
            index[0] = edge.id as usize;
            index[1..].copy_from_slice(feature);
            set(&mut out, index, value);
        });
    }
    Ok(())
}

fn dot<T: Float>(lhs: &On<T>, rhs: &On<T>, edge: Edge, feature: &[usize]) -> T {
    let len = locate(lhs, edge).0.shape()[1..].last().map_or(1, |&len| len);
    let term = &mut [0; MAX_AXES][..feature.len()];
    term.copy_from_slice(feature);
    sum((0..len).map(|at| {
        if let Some(last) = term.last_mut() {
            *last = at;
        }
        read_on(lhs, edge, term) * read_on(rhs, edge, term)
    }))
}

/// An operand's view, and its row for `edge`.
fn locate<'a, T>(operand: &'a On<T>, edge: Edge) -> (&'a View<'a, T>, u32) {
    match operand {
        On::Src(view) => (view, edge.src),
        On::Edge(view) => (view, edge.id),
        On::Dst(view) => (view, edge.dst),
    }
}

fn read_on<T: Copy>(operand: &On<T>, edge: Edge, feature: &[usize]) -> T {
    let (view, row) = locate(operand, edge);
    read(view, row, feature)
}
