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

/// The definition of [`replace_self_loops`](crate::replace_self_loops).
pub fn replace_self_loops<T: Float>(
    nodes: usize,
    [src, dst]: [&[u32]; 2],
    weights: Option<&[T]>,
    fill: T,
    [out_src, out_dst]: [&mut [u32]; 2],
    out_weights: &mut [T],
) -> Result<usize, Error> {
    let room = [out_src.len(), out_dst.len(), out_weights.len()];
    let others = spec::gcn_norm::check_loops([src, dst], weights.map(<[T]>::len), nodes, room)?;
    let old = || (0..src.len()).map(|k| (src[k], dst[k], weights.map_or(T::ONE, |all| all[k])));
    let loop_of =
        |node| old().rfind(|edge| (edge.0, edge.1) == (node, node)).unwrap_or((node, node, fill));
    for (k, edge) in
        old().filter(|edge| edge.0 != edge.1).chain((0..nodes as u32).map(loop_of)).enumerate()
    {
        (out_src[k], out_dst[k], out_weights[k]) = edge;
    }
    Ok(others + nodes)
}

/// The definition of [`pyg_norm`](crate::pyg_norm).
pub fn pyg_norm<T: Float>(
    [src, dst]: [&[u32]; 2],
    weights: &mut [T],
    scratch: &mut [T],
) -> Result<(), Error> {
    spec::gcn_norm::check_edges([src, dst], Some(weights.len()), scratch.len())?;
    for (node, factor) in scratch.iter_mut().enumerate() {
        let degree = (0..dst.len())
            .filter(|&k| dst[k] as usize == node)
            .fold(T::ZERO, |sum, k| sum + weights[k]);
        *factor = if degree == T::ZERO { T::ZERO } else { T::ONE / degree.sqrt() };
    }
    for (k, weight) in weights.iter_mut().enumerate() {
        *weight = scratch[src[k] as usize] * *weight * scratch[dst[k] as usize];
    }
    Ok(())
}
