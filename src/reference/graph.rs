//! gspmm and gsddmm.

use super::{at, distance, for_each_index, set, sum, tabulate};
use crate::{
    Edge, EdgeOp, Error, Extremum, Float, Graph, MAX_AXES, Message, NO_EDGE, On, Reduce, View,
    ViewMut,
};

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
    let shape = message.output_shape(graph)?;
    out.layout().check_shape("out", &shape)?;
    arg.layout().check_shape("arg", &shape)?;
    tabulate(&mut out, |index| {
        let (value, id) = winner(messages(graph, &message, index), extremum);
        set(&mut arg, index, id);
        value
    });
    Ok(())
}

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

pub(super) fn reduced<T: Float>(messages: impl Iterator<Item = (T, u32)>, reduce: Reduce) -> T {
    match reduce {
        Reduce::Sum => sum(messages.map(|(value, _)| value)),
        Reduce::Mean => {
            let mut count = 0;
            let total = sum(messages.map(|(value, _)| value).inspect(|_| count += 1));
            total / T::from_count(count.max(1))
        }
        Reduce::Min => winner(messages, Extremum::Min).0,
        Reduce::Max => winner(messages, Extremum::Max).0,
    }
}

pub(super) fn winner<T: Float>(
    messages: impl Iterator<Item = (T, u32)>,
    extremum: Extremum,
) -> (T, u32) {
    let keep_better = |best: (T, u32), next: (T, u32)| {
        let is_better = match extremum {
            Extremum::Min => next.0 < best.0,
            Extremum::Max => next.0 > best.0,
        };
        if is_better || (next.0.is_nan() && !best.0.is_nan()) { next } else { best }
    };
    messages.reduce(keep_better).unwrap_or((T::ZERO, NO_EDGE))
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

/// The element of `row` that broadcasts to the result's `feature` index.
pub(super) fn read<T: Copy>(view: &View<T>, row: u32, feature: &[usize]) -> T {
    let strides = view.layout().strides();
    at(view, row as isize * strides[0] + distance(feature, &strides[1..]))
}
