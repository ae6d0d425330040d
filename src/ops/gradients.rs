//! The gradients of gspmm and gsddmm.

use super::compiled;
use crate::spec::gradients::message_grads;
use crate::spec::{Backward, Both, Derivative, Gradient, Kind, Op, Wanted};
use crate::{Backend, EdgeOp, Error, Float, Grad, Graph, Message, Reduced, View, run};

/// The gradients of [`gspmm`](crate::gspmm) by its two operands, from that of its output.
///
/// They are summed over the axes along which an operand was broadcast. Copies, sums and
/// differences use only the shapes of their operands, not the values.
///
/// A source's gradient is scattered: each out-edge adds to it and rounds, so its error grows with
/// the out-degree. For more than a few hundred, take that gradient as a `gspmm` on
/// [`Graph::reversed`].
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
    run_backward(
        backend,
        graph,
        &Backward::of_gspmm(op, operands, reduced.share(), &grad_out),
        grads,
    )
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
    run_backward(backend, graph, &Backward::of_gsddmm(kind, operands, &grad_out), grads)
}

compiled!(
    pub(crate) fn run_backward<T: Float>(
        backend: Backend,
        graph: &Graph,
        call: &Backward<T>,
        grads: Both<T>,
    ) -> Result<(), Error> {
        let features = &call.check(graph, &grads)?;
        let derivatives = match call.kind {
            Kind::Dot | Kind::Map(Op::Mul) => [Derivative::Other; 2],
            Kind::Map(Op::Div) => [Derivative::OfDividend, Derivative::OfDivisor],
            Kind::Map(Op::Sub) => [Derivative::One, Derivative::MinusOne],
            Kind::Map(_) => [Derivative::One; 2],
        };
        for (side, grad) in grads.into_iter().enumerate() {
            let Some(Wanted { view, adds, .. }) = grad else { continue };
            let (own, other) = (call.operands[side & 1], call.operands[!side & 1]);
            let (derivative, inputs) = (derivatives[side & 1], [call.upstream, other, own]);
            let gradient = Gradient { derivative, share: call.share, inputs, on: own.on, features };
            if !adds {
                if run::gradients::write(backend, graph, &gradient, view)? {
                    continue;
                }
                run::elementwise::fill(backend, T::ZERO, view);
            }
            run::gradients::add::<T, true>(backend, graph, &gradient, view)?;
        }
        Ok(())
    }
);
