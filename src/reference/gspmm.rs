//! Messages, reduced at each node.

use super::elements::{get, read, set, sum, tabulate};
use super::reduce::{reduced, winner};
use crate::spec::Operand;
use crate::{Bf16, Error, Extremum, Float, Graph, Message, Reduce, View, ViewMut, spec};

/// The definition of [`gspmm`](crate::gspmm).
pub fn gspmm<T: Float>(
    graph: &Graph,
    message: Message<T>,
    reduce: Reduce,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    out.layout().check_shape("out", &message.output_shape(graph)?)?;
    tabulate(&mut out, |index| reduced(messages(graph, &message, index), reduce));
    Ok(())
}

/// The definition of [`gspmm_with_arg`](crate::gspmm_with_arg).
pub fn gspmm_with_arg<T: Float>(
    graph: &Graph,
    message: Message<T>,
    extremum: Extremum,
    mut out: ViewMut<T>,
    mut arg: ViewMut<u32>,
) -> Result<(), Error> {
    let operands = message.parts().1.map(Operand::placed);
    spec::gspmm::check(graph, operands, out.layout(), Some(arg.layout()))?;
    tabulate(&mut out, |index| {
        let (value, id) = winner(messages(graph, &message, index), extremum);
        set(&mut arg, index, id);
        value
    });
    Ok(())
}

/// Each message that reaches the output element `index`, with its edge id.
fn messages<T: Float>(
    graph: &Graph,
    message: &Message<T>,
    index: &[usize],
) -> impl Iterator<Item = (T, u32)> {
    graph.in_edges(index[0]).expect("the shapes were checked").map(move |edge| {
        let src = |view| read(view, edge.src, &index[1..]);
        let own = |view| read(view, edge.id, &index[1..]);
        let value = match message {
            Message::Add(lhs, rhs) => src(lhs) + own(rhs),
            Message::Sub(lhs, rhs) => src(lhs) - own(rhs),
            Message::Mul(lhs, rhs) => src(lhs) * own(rhs),
            Message::Div(lhs, rhs) => src(lhs) / own(rhs),
            Message::CopyLhs(lhs) => src(lhs),
            Message::CopyRhs(rhs) => own(rhs),
        };
        (value, edge.id)
    })
}

/// The definition of [`gspmm_bf16`](crate::gspmm_bf16).
pub fn gspmm_bf16(
    graph: &Graph,
    src_feat: View<Bf16>,
    weights: Option<View<f32>>,
    mut out: ViewMut<f32>,
) -> Result<(), Error> {
    let layouts = (src_feat.layout(), weights.as_ref().map(View::layout));
    spec::gspmm::check_bf16(graph, layouts, out.layout())?;
    tabulate(&mut out, |index| {
        sum(graph.edges_at(index[0], graph.positions(index[0]..index[0] + 1)).map(|edge| {
            let weight = weights.map_or(1.0, |weights| get(&weights, &[edge.id as usize]));
            get(&src_feat, &[edge.src as usize, index[1]]).to_f32() * weight
        }))
    });
    Ok(())
}
