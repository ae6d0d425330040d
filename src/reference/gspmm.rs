//! Messages, reduced at each node.

use super::elements::{read, set, tabulate};
use super::reduce::{reduced, winner};
use crate::spec::Operand;
use crate::{Error, Extremum, Float, Graph, Message, Reduce, ViewMut, spec};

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
