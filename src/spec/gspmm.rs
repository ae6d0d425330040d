//! Messages, and the shape that they reduce to.

use super::operand::feature_lens;
use super::{Op, Operand, Placed, Target};
use crate::view::Layout;
use crate::{Error, Graph, Shape, View};

/// What each edge sends in a [`gspmm`](crate::gspmm).
///
/// The left operand, `src_feat`, has a row per source node. The right one, `edge_feat`, has a row
/// per edge id. Their other axes broadcast as in NumPy.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Message<'a, T> {
    /// `src_feat + edge_feat`: DGL's `u_add_e`.
    Add(View<'a, T>, View<'a, T>),
    /// `src_feat - edge_feat`: DGL's `u_sub_e`.
    Sub(View<'a, T>, View<'a, T>),
    /// `src_feat * edge_feat`: DGL's `u_mul_e`.
    Mul(View<'a, T>, View<'a, T>),
    /// `src_feat / edge_feat`, a true division: DGL's `u_div_e`.
    Div(View<'a, T>, View<'a, T>),
    /// `src_feat`: DGL's `copy_u`.
    CopyLhs(View<'a, T>),
    /// `edge_feat`: DGL's `copy_e`.
    CopyRhs(View<'a, T>),
}

impl<T> Message<'_, T> {
    /// The shape of `out` for this message on `graph`: `num_dst`, then the broadcast features.
    ///
    /// # Errors
    /// If an operand has the wrong number of rows, or the features do not broadcast.
    pub fn output_shape(&self, graph: &Graph) -> Result<Shape, Error> {
        output_shape(graph, self.parts().1.map(Operand::placed))
    }

    pub(crate) fn parts(&self) -> (Op, [Operand<'_, T>; 2]) {
        let both = |lhs, rhs| Operand::pair([Target::Src, Target::Edge], [lhs, rhs]);
        match self {
            Self::Add(lhs, rhs) => (Op::Add, both(lhs, rhs)),
            Self::Sub(lhs, rhs) => (Op::Sub, both(lhs, rhs)),
            Self::Mul(lhs, rhs) => (Op::Mul, both(lhs, rhs)),
            Self::Div(lhs, rhs) => (Op::Div, both(lhs, rhs)),
            Self::CopyLhs(lhs) => (Op::Copy, Operand::pair([Target::Src; 2], [lhs; 2])),
            Self::CopyRhs(rhs) => (Op::Copy, Operand::pair([Target::Edge; 2], [rhs; 2])),
        }
    }
}

#[inline(never)]
pub fn check(
    graph: &Graph,
    operands: [Placed; 2],
    out: &Layout,
    arg: Option<&Layout>,
) -> Result<(), Error> {
    let shape = output_shape(graph, operands)?;
    out.check_shape("out", &shape)?;
    arg.map_or(Ok(()), |arg| arg.check_shape("arg", &shape))
}

#[inline(always)]
pub fn output_shape(graph: &Graph, [lhs, rhs]: [Placed; 2]) -> Result<Shape, Error> {
    let name = |on| if on == Target::Src { "src_feat" } else { "edge_feat" };
    let lhs = feature_lens(graph, name(lhs.0), lhs)?;
    let rhs = feature_lens(graph, name(rhs.0), rhs)?;
    let mut shape = Shape::vector(graph.num_dst());
    shape.push_broadcast(lhs, rhs)?;
    Ok(shape)
}

/// Returns the width of the rows.
#[inline(always)]
pub fn check_bf16(
    graph: &Graph,
    (src_feat, weights): (&Layout, Option<&Layout>),
    out: &Layout,
) -> Result<usize, Error> {
    let [_, width] = src_feat.lens("src_feat")?;
    src_feat.check_rows("src_feat", graph.num_src())?;
    weights.map_or(Ok(()), |weights| weights.check_vector("weights", graph.num_edges()))?;
    out.check_shape("out", &[graph.num_dst(), width])?;
    Ok(width)
}
