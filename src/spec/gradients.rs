//! Which gradients of message passing are wanted, and their shapes.

use super::gspmm::Message;
use super::{Kind, Op, Operand, Placed, Target};
use crate::error::check_domain;
use crate::view::Layout;
use crate::{Error, Graph, Shape, View, ViewMut};

/// What to do with the gradient of one operand. It has that operand's shape.
#[derive(Debug)]
#[non_exhaustive]
pub enum Grad<'a, T> {
    /// Do not compute it.
    Skip,
    /// Write it here, without reading what was there.
    Overwrite(ViewMut<'a, T>),
    /// Add it to what is here.
    Add(ViewMut<'a, T>),
}

/// How the forward pass reduced.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Reduced<'a> {
    /// By [`Reduce::Sum`](crate::Reduce::Sum).
    Sum,
    /// By [`Reduce::Mean`](crate::Reduce::Mean).
    Mean,
    /// By min or max, with the `arg` that it wrote. Only these edges get any gradient.
    Winners(View<'a, u32>),
}

/// Of an edge's result, by the operand `own`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Derivative {
    One,
    MinusOne,
    Other,
    /// Of `own / other`.
    OfDividend,
    /// Of `other / own`.
    OfDivisor,
}

/// How much of the upstream gradient each edge gets.
#[derive(Clone, Copy)]
pub enum Share<'a> {
    Whole,
    /// Divided by the in-degree of its destination.
    Mean,
    /// Only the elements where its destination's row holds its id.
    Winner(&'a View<'a, u32>),
}

impl<'a> Share<'a> {
    pub fn winners(self) -> Option<&'a Layout> {
        if let Self::Winner(ids) = self { Some(ids.layout()) } else { None }
    }
}

/// One gradient to add up.
pub struct Gradient<'a, T> {
    pub derivative: Derivative,
    pub share: Share<'a>,
    /// The upstream gradient, the other operand, and this one. Where the derivative does not read
    /// an operand, any other may stand in.
    pub inputs: [Operand<'a, T>; 3],
    /// What the gradient has rows for.
    pub on: Target,
    /// The shape that the features of all views broadcast to.
    pub features: &'a [usize],
}

impl<'a, T: Copy> Gradient<'a, T> {
    /// That of an operand on `on`, whose rows were copied whole.
    #[inline(always)]
    pub fn of_copy(upstream: Operand<'a, T>, share: Share<'a>, on: Target) -> Self {
        let features = upstream.view.layout().features();
        Self { derivative: Derivative::One, share, inputs: [upstream; 3], on, features }
    }
}

/// A gradient that was asked for.
pub struct Wanted<'a, 'b, T> {
    pub name: &'static str,
    pub view: &'a mut ViewMut<'b, T>,
    pub adds: bool,
}

/// Those of the left and the right operand. That of a copy's one operand comes first.
pub type Both<'a, 'b, T> = [Option<Wanted<'a, 'b, T>>; 2];

impl<'b, T> Grad<'b, T> {
    pub(crate) fn wanted(&mut self, name: &'static str) -> Option<Wanted<'_, 'b, T>> {
        match self {
            Self::Skip => None,
            Self::Overwrite(view) => Some(Wanted { name, view, adds: false }),
            Self::Add(view) => Some(Wanted { name, view, adds: true }),
        }
    }
}

impl Reduced<'_> {
    pub(crate) fn share(&self) -> Share<'_> {
        match self {
            Self::Sum => Share::Whole,
            Self::Mean => Share::Mean,
            Self::Winners(arg) => Share::Winner(arg),
        }
    }
}

pub fn message_grads<'a, 'b, T>(
    message: &Message<T>,
    src: &'a mut Grad<'b, T>,
    edge: &'a mut Grad<'b, T>,
) -> Both<'a, 'b, T> {
    let (src, edge) = (src.wanted("grad_src"), edge.wanted("grad_edge"));
    if matches!(message, Message::CopyRhs(_)) { [edge, src] } else { [src, edge] }
}

/// The inputs of either backward pass. The upstream gradient lies on destinations for gspmm, and
/// on edges for gsddmm.
pub struct Backward<'a, T> {
    pub kind: Kind,
    pub operands: [Operand<'a, T>; 2],
    pub share: Share<'a>,
    pub upstream: Operand<'a, T>,
}

impl<'a, T: Copy> Backward<'a, T> {
    pub fn of_gspmm(
        op: Op,
        operands: [Operand<'a, T>; 2],
        share: Share<'a>,
        view: &'a View<'a, T>,
    ) -> Self {
        Self { kind: Kind::Map(op), operands, share, upstream: Operand { on: Target::Dst, view } }
    }

    pub fn of_gsddmm(kind: Kind, operands: [Operand<'a, T>; 2], view: &'a View<'a, T>) -> Self {
        Self { kind, operands, share: Share::Whole, upstream: Operand { on: Target::Edge, view } }
    }

    /// Returns the shape that the operands' features broadcast to.
    #[inline(always)]
    pub fn check(&self, graph: &Graph, grads: &Both<T>) -> Result<Shape, Error> {
        let grads =
            grads.each_ref().map(|grad| grad.as_ref().map(|grad| (grad.name, grad.view.layout())));
        check(
            graph,
            self.kind,
            self.operands.map(Operand::placed),
            self.share,
            self.upstream.placed(),
            grads,
        )
    }
}

#[inline(never)]
fn check(
    graph: &Graph,
    kind: Kind,
    operands: [Placed; 2],
    share: Share,
    (on, upstream): Placed,
    grads: [Option<(&'static str, &Layout)>; 2],
) -> Result<Shape, Error> {
    graph.check_whole()?;
    let shape = match on {
        Target::Dst => super::gspmm::output_shape(graph, operands)?,
        _ => super::gsddmm::output_shape(graph, kind, operands)?,
    };
    upstream.check_shape("grad_out", &shape)?;
    if let Share::Winner(arg) = share {
        arg.layout().check_shape("arg", &shape)?;
    }
    if let Some((name, _)) = grads[1] {
        check_domain(kind != Kind::Map(Op::Copy), name, "skipped, as a copy lacks that operand")?;
    }
    for (grad, (_, operand)) in grads.iter().zip(operands) {
        grad.map_or(Ok(()), |(name, grad)| grad.check_shape(name, operand.shape()))?;
    }
    let mut features = Shape::SCALAR;
    features.push_broadcast(operands[0].1.features(), operands[1].1.features())?;
    Ok(features)
}
