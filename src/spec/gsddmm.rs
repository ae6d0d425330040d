//! Operations on edges, and the shape of their results.

use super::operand::feature_lens;
use super::{Op, Operand, Placed, Target};
use crate::view::Layout;
use crate::{Error, Graph, Shape, View};

/// An operand of [`gsddmm`](crate::gsddmm), and what it has one row for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum On<'a, T> {
    /// A row per source node: DGL's `u`.
    Src(View<'a, T>),
    /// A row per edge id: DGL's `e`.
    Edge(View<'a, T>),
    /// A row per destination node: DGL's `v`.
    Dst(View<'a, T>),
}

/// What [`gsddmm`](crate::gsddmm) computes for each edge from `lhs` and `rhs`, whose feature axes
/// broadcast as in NumPy.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum EdgeOp<'a, T> {
    /// `lhs + rhs`.
    Add(On<'a, T>, On<'a, T>),
    /// `lhs - rhs`.
    Sub(On<'a, T>, On<'a, T>),
    /// `lhs * rhs`.
    Mul(On<'a, T>, On<'a, T>),
    /// `lhs / rhs`, a true division.
    Div(On<'a, T>, On<'a, T>),
    /// The sum of `lhs * rhs` over the last axis, which must be equally long in both and stays in
    /// the result with length 1. An operand without feature axes counts as shape `(1)`; if both
    /// lack them, so does the result.
    Dot(On<'a, T>, On<'a, T>),
    /// The operand itself: DGL's `copy_lhs` and `copy_rhs`.
    Copy(On<'a, T>),
}

/// An [`EdgeOp`] without its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Map(Op),
    Dot,
}

impl<T> On<'_, T> {
    fn operand(&self) -> Operand<'_, T> {
        match self {
            Self::Src(view) => Operand { on: Target::Src, view },
            Self::Edge(view) => Operand { on: Target::Edge, view },
            Self::Dst(view) => Operand { on: Target::Dst, view },
        }
    }
}

impl<T> EdgeOp<'_, T> {
    /// The shape of `out` for this operation on `graph`: `num_edges`, then the features.
    ///
    /// # Errors
    /// If an operand has the wrong number of rows, the features do not fit each other, or `graph`
    /// is a part made by [`Graph::rows`].
    pub fn output_shape(&self, graph: &Graph) -> Result<Shape, Error> {
        let (kind, operands) = self.parts();
        output_shape(graph, kind, operands.map(Operand::placed))
    }

    pub(crate) fn parts(&self) -> (Kind, [Operand<'_, T>; 2]) {
        let (kind, lhs, rhs) = match self {
            Self::Add(lhs, rhs) => (Kind::Map(Op::Add), lhs, rhs),
            Self::Sub(lhs, rhs) => (Kind::Map(Op::Sub), lhs, rhs),
            Self::Mul(lhs, rhs) => (Kind::Map(Op::Mul), lhs, rhs),
            Self::Div(lhs, rhs) => (Kind::Map(Op::Div), lhs, rhs),
            Self::Dot(lhs, rhs) => (Kind::Dot, lhs, rhs),
            Self::Copy(only) => (Kind::Map(Op::Copy), only, only),
        };
        (kind, [lhs.operand(), rhs.operand()])
    }
}

#[inline(never)]
pub fn check(graph: &Graph, kind: Kind, operands: [Placed; 2], out: &Layout) -> Result<(), Error> {
    out.check_shape("out", &output_shape(graph, kind, operands)?)
}

pub fn output_shape(graph: &Graph, kind: Kind, [lhs, rhs]: [Placed; 2]) -> Result<Shape, Error> {
    graph.check_whole()?;
    let mut lhs = feature_lens(graph, "lhs", lhs)?;
    let mut rhs = feature_lens(graph, "rhs", rhs)?;
    let sums = kind == Kind::Dot && !(lhs.is_empty() && rhs.is_empty());
    if sums {
        let (lhs_axis, rhs_axis) = (lhs.len(), rhs.len());
        let (&lhs_len, lhs_outer) = lhs.split_last().unwrap_or((&1, &[]));
        let (&rhs_len, rhs_outer) = rhs.split_last().unwrap_or((&1, &[]));
        if lhs_len != rhs_len {
            return Err(if rhs_axis == 0 {
                Error::WrongShape { operand: "lhs", axis: lhs_axis, expected: 1, actual: lhs_len }
            } else {
                Error::WrongShape {
                    operand: "rhs",
                    axis: rhs_axis,
                    expected: lhs_len,
                    actual: rhs_len,
                }
            });
        }
        (lhs, rhs) = (lhs_outer, rhs_outer);
    }
    let mut shape = Shape::vector(graph.num_edges());
    shape.push_broadcast(lhs, rhs)?;
    if sums {
        shape.push(1)?;
    }
    Ok(shape)
}
