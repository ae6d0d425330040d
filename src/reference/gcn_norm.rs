//! A graph convolution's weights.

use super::elements::set;
use crate::{Error, Float, Graph, ViewMut, spec};

/// The definition of [`gcn_norm`](crate::gcn_norm).
pub fn gcn_norm<T: Float>(graph: &Graph, mut weights: ViewMut<T>) -> Result<(), Error> {
    spec::gcn_norm::check(graph, weights.layout())?;
    for edge in graph.edges() {
        let out_degree = T::from_count(graph.edges().filter(|other| other.src == edge.src).count());
        let in_degree = T::from_count(graph.in_edges(edge.dst as usize)?.count());
        set(&mut weights, &[edge.id as usize], T::ONE / (out_degree * in_degree).sqrt());
    }
    Ok(())
}
