//! The gradients of gspmm and gsddmm.

use super::gsddmm::Kind;
use crate::error::check_domain;
use crate::kernel::{Backward, Derivative, Op, Operand, Share, Target};
use crate::view::Layout;
use crate::{Backend, EdgeOp, Error, Float, Graph, Message, Shape, View, ViewMut};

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

/// A gradient that was asked for.
pub(crate) struct Wanted<'a, 'b, T> {
    pub name: &'static str,
    pub view: &'a mut ViewMut<'b, T>,
    pub adds: bool,
}

/// Those of the left and the right operand. That of a copy's one operand comes first.
pub(crate) type Both<'a, 'b, T> = [Option<Wanted<'a, 'b, T>>; 2];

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

/// The gradients of [`gspmm`](crate::gspmm) by its two operands, from that of its output.
///
/// They are summed over the axes along which an operand was broadcast. Copies, sums and
/// differences use only the shapes of their operands, not the values.
///
/// A source's gradient is scattered: each out-edge adds to it and rounds, so its error grows with the
/// out-degree. For more than a few hundred, take that gradient as a `gspmm` on [`Graph::reversed`].
///
/// # Errors
/// As for `gspmm`; if a gradient or the winners do not have the shape of what they belong to; if
/// the gradient of the operand that a copy lacks is not [`Grad::Skip`]; or if `graph` is a part
/// made by [`Graph::rows`].
///
/// ```
/// use kernlet::{Backend, Grad, Graph, Message, Reduced, gspmm_backward};
///
/// // Edges 0→0 and 1→0, with weights 10 and 100.
/// let graph = Graph::from_csr(2, &[0, 2], &[0, 1])?;
/// let message = Message::Mul((&[1.0f32, 2.0]).into(), (&[10.0, 100.0]).into());
/// let (mut by_x, mut by_weight) = ([0.0; 2], [1.0; 2]);
/// let (for_x, for_weight) = (Grad::Overwrite((&mut by_x).into()), Grad::Add((&mut by_weight).into()));
/// gspmm_backward(Backend::detect(), &graph, message, Reduced::Sum, (&[3.0]).into(), for_x, for_weight)?;
/// assert_eq!((by_x, by_weight), ([30.0, 300.0], [4.0, 7.0]));
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn gspmm_backward<'a, T: Float>(
    backend: Backend,
    graph: &Graph,
    message: Message<T>,
    reduced: Reduced,
    grad_out: View<T>,
    mut grad_src: Grad<'a, T>,
    mut grad_edge: Grad<'a, T>,
) -> Result<(), Error> {
    let (op, operands) = message.parts();
    let grads = message_grads(&message, &mut grad_src, &mut grad_edge);
    run(backend, graph, &Pass::of_gspmm(op, operands, reduced.share(), &grad_out), grads)
}

/// The gradients of [`gsddmm`](crate::gsddmm) by its two operands, from that of its output. The
/// one operand of a copy counts as `lhs`.
///
/// # Errors
/// As for [`gspmm_backward`].
///
/// ```
/// use kernlet::{Backend, EdgeOp, Grad, Graph, On, View, ViewMut, gsddmm_backward};
///
/// let graph = Graph::from_csr(1, &[0, 1], &[0])?;
/// let (u, v) = (View::new(&[1.0f32, 2.0], &[1, 2])?, View::new(&[3.0, 4.0], &[1, 2])?);
/// let (op, mut by_u) = (EdgeOp::Dot(On::Src(u), On::Dst(v)), [0.0; 2]);
/// let for_u = Grad::Overwrite(ViewMut::new(&mut by_u, &[1, 2])?);
/// gsddmm_backward(Backend::detect(), &graph, op, View::new(&[10.0], &[1, 1])?, for_u, Grad::Skip)?;
/// assert_eq!(by_u, [30.0, 40.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn gsddmm_backward<'a, T: Float>(
    backend: Backend,
    graph: &Graph,
    op: EdgeOp<T>,
    grad_out: View<T>,
    mut grad_lhs: Grad<'a, T>,
    mut grad_rhs: Grad<'a, T>,
) -> Result<(), Error> {
    let (kind, operands) = op.parts();
    let grads = [grad_lhs.wanted("grad_lhs"), grad_rhs.wanted("grad_rhs")];
    run(backend, graph, &Pass::of_gsddmm(kind, operands, &grad_out), grads)
}

pub(crate) fn message_grads<'a, 'b, T>(
    message: &Message<T>,
    src: &'a mut Grad<'b, T>,
    edge: &'a mut Grad<'b, T>,
) -> Both<'a, 'b, T> {
    let (src, edge) = (src.wanted("grad_src"), edge.wanted("grad_edge"));
    if matches!(message, Message::CopyRhs(_)) { [edge, src] } else { [src, edge] }
}

/// The inputs of either backward pass. The upstream gradient lies on destinations for gspmm, and
/// on edges for gsddmm.
pub(crate) struct Pass<'a, T> {
    kind: Kind,
    operands: [Operand<'a, T>; 2],
    share: Share<'a>,
    upstream: Operand<'a, T>,
}

impl<'a, T> Pass<'a, T> {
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
}

impl<T: Float> Pass<'_, T> {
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

#[inline(always)]
pub(crate) fn run<T: Float>(
    backend: Backend,
    graph: &Graph,
    pass: &Pass<T>,
    grads: Both<T>,
) -> Result<(), Error> {
    let features = &pass.check(graph, &grads)?;
    let derivatives = match pass.kind {
        Kind::Dot | Kind::Map(Op::Mul) => [Derivative::Other; 2],
        Kind::Map(Op::Div) => [Derivative::OfDividend, Derivative::OfDivisor],
        Kind::Map(Op::Sub) => [Derivative::One, Derivative::MinusOne],
        Kind::Map(_) => [Derivative::One; 2],
    };
    for (side, grad) in grads.into_iter().enumerate() {
        let Some(Wanted { view, adds, .. }) = grad else { continue };
        if !adds {
            super::elementwise::clear(backend, view);
        }
        let (own, other) = (pass.operands[side & 1], pass.operands[!side & 1]);
        let (derivative, inputs) = (derivatives[side & 1], [pass.upstream, other, own]);
        T::add_gradient(
            backend,
            graph,
            &Backward { derivative, share: pass.share, inputs, on: own.on, features },
            view,
        );
    }
    Ok(())
}

#[inline(never)]
fn check(
    graph: &Graph,
    kind: Kind,
    operands: [(Target, &Layout); 2],
    share: Share,
    (on, upstream): (Target, &Layout),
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
