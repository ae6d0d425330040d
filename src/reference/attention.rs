//! Attention over a graph's edges.

use super::elements::{get, sum, tabulate};
use super::softmax::shift_and_total;
use crate::{Error, Float, Graph, Scores, View, ViewMut, spec};

/// The definition of [`attention`](crate::attention).
pub fn attention<T: Float>(
    graph: &Graph,
    scores: Scores<T>,
    values: View<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    let [.., depth] =
        spec::attention::check(graph, &scores.scoring(), values.layout(), out.layout())?;
    let score = |u, v, head| match scores {
        Scores::Additive { src, dst, slope } => {
            let both = get(&src, &[u, head]) + get(&dst, &[v, head]);
            if both < T::ZERO { both * slope } else { both }
        }
        Scores::Dot { keys, queries, scale } => {
            let term = |at| get(&keys, &[u, head, at]) * get(&queries, &[v, head, at]);
            sum((0..depth).map(term)) * scale
        }
    };
    tabulate(&mut out, |index| {
        let (v, head, column) = (index[0], index[1], index[2]);
        let sources = graph.sources()[graph.positions(v..v + 1)].iter().map(|&u| u as usize);
        let (shift, total) = shift_and_total(sources.clone().map(|u| score(u, v, head)));
        let weight = |u| (score(u, v, head) - shift).through_f64(libm::exp) / total;
        sum(sources.map(|u| weight(u) * get(&values, &[u, head, column])))
    });
    Ok(())
}
