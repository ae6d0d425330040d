//! The gradients of gspmm and gsddmm, one element at a time.

use super::elements::{Sum, distance, for_each_index, read, tabulate};
use crate::spec::gradients::message_grads;
use crate::spec::{Backward, Both, Target, Wanted};
use crate::{Edge, EdgeOp, Error, Float, Grad, Graph, Message, On, Reduced, Shape, View};

/// The definition of [`gspmm_backward`](crate::gspmm_backward).
pub fn gspmm_backward<'a, T: Float>(
    graph: &Graph,
    message: Message<T>,
    reduced: Reduced,
    grad_out: View<T>,
    mut grad_src: Grad<'a, T>,
    mut grad_edge: Grad<'a, T>,
) -> Result<(), Error> {
    let ((op, operands), grads) =
        (message.parts(), message_grads(&message, &mut grad_src, &mut grad_edge));
    let features =
        Backward::of_gspmm(op, operands, reduced.share(), &grad_out).check(graph, &grads)?;
    let op = match message {
        Message::Add(lhs, rhs) => EdgeOp::Add(On::Src(lhs), On::Edge(rhs)),
        Message::Sub(lhs, rhs) => EdgeOp::Sub(On::Src(lhs), On::Edge(rhs)),
        Message::Mul(lhs, rhs) => EdgeOp::Mul(On::Src(lhs), On::Edge(rhs)),
        Message::Div(lhs, rhs) => EdgeOp::Div(On::Src(lhs), On::Edge(rhs)),
        Message::CopyLhs(lhs) => EdgeOp::Copy(On::Src(lhs)),
        Message::CopyRhs(rhs) => EdgeOp::Copy(On::Edge(rhs)),
    };
    add_terms(graph, &op, &features, grads, |edge, feature| {
        let degree = || graph.positions(edge.dst as usize..edge.dst as usize + 1).len();
        share(&reduced, &grad_out, [edge.dst, edge.id], degree, feature)
    });
    Ok(())
}

/// The definition of [`gsddmm_backward`](crate::gsddmm_backward).
pub fn gsddmm_backward<'a, T: Float>(
    graph: &Graph,
    op: EdgeOp<T>,
    grad_out: View<T>,
    mut grad_lhs: Grad<'a, T>,
    mut grad_rhs: Grad<'a, T>,
) -> Result<(), Error> {
    let ((kind, operands), grads) =
        (op.parts(), [grad_lhs.wanted("grad_lhs"), grad_rhs.wanted("grad_rhs")]);
    let features = Backward::of_gsddmm(kind, operands, &grad_out).check(graph, &grads)?;
    add_terms(graph, &op, &features, grads, |edge, feature| {
        Some(read(&grad_out, edge.id, feature))
    });
    Ok(())
}

/// What member `id` of `group` gets of the gradient of that group's result.
pub(super) fn share<T: Float>(
    reduced: &Reduced,
    grad_out: &View<T>,
    [group, id]: [u32; 2],
    size: impl Fn() -> usize,
    feature: &[usize],
) -> Option<T> {
    let whole = read(grad_out, group, feature);
    match reduced {
        Reduced::Sum => Some(whole),
        Reduced::Mean => Some(whole / T::from_count(size())),
        Reduced::Winners(arg) => (read(arg, group, feature) == id).then_some(whole),
    }
}

fn add_terms<T: Float>(
    graph: &Graph,
    op: &EdgeOp<T>,
    features: &[usize],
    grads: Both<T>,
    upstream: impl Fn(Edge, &[usize]) -> Option<T>,
) {
    let operands = op.parts().1;
    for (side, grad) in grads.into_iter().enumerate() {
        let Some(Wanted { view: grad, adds, .. }) = grad else { continue };
        if !adds {
            tabulate(grad, |_| T::ZERO);
        }
        let layout = *grad.layout();
        let row_of = |edge: Edge, side: usize| match operands[side].on {
            Target::Src => edge.src,
            Target::Edge => edge.id,
            Target::Dst => edge.dst,
        };
        let term = |edge, feature: &[usize]| {
            let upstream = upstream(edge, feature)?;
            let [lhs, rhs] =
                [0, 1].map(|side| read(operands[side].view, row_of(edge, side), feature));
            let terms = match op {
                EdgeOp::Add(..) | EdgeOp::Copy(_) => [upstream, upstream],
                EdgeOp::Sub(..) => [upstream, -upstream],
                EdgeOp::Mul(..) | EdgeOp::Dot(..) => [upstream * rhs, upstream * lhs],
                EdgeOp::Div(..) => [upstream / rhs, -(upstream * (lhs / rhs / rhs))],
            };
            Some(terms[side])
        };
        // The features that the operand has, and those that it was broadcast along.
        let (mut own, mut summed) = (Shape::ones(features.len()), Shape::ones(features.len()));
        for (axis, &len) in features.iter().enumerate() {
            let own_len = layout.features().iter().rev().nth(features.len() - 1 - axis);
            if own_len == Some(&len) { own.set(axis, len) } else { summed.set(axis, len) }
        }
        // The edges of a destination make one sum. Any other edge adds its own.
        let together = if operands[side].on == Target::Dst { usize::MAX } else { 1 };
        for (dst, positions) in graph.row_ranges().enumerate() {
            for start in positions.clone().step_by(together) {
                let edges = || graph.edges_at(dst, start..positions.end).take(together);
                let row = row_of(edges().next().expect("an edge starts there"), side);
                for_each_index(&own, |kept| {
                    let mut total = Sum::ZERO;
                    for edge in edges() {
                        for_each_index(&summed, |other| {
                            let mut feature = own;
                            (0..own.len())
                                .for_each(|axis| feature.set(axis, kept[axis] + other[axis]));
                            total = term(edge, &feature).map_or(total, |term| total.plus(term));
                        });
                    }
                    let within =
                        row as isize * layout.strides()[0] + distance(kept, &layout.strides()[1..]);
                    let slot = &mut grad.buffer()[layout.offset().wrapping_add_signed(within)];
                    *slot = *slot + total.total;
                });
            }
        }
    }
}
