//! The edge weights of a graph convolution.

use super::compiled;
use crate::error::split;
use crate::micro::parts::Vector;
use crate::{Backend, Error, Float, Graph, ViewMut, run, spec};

/// The scratch that [`gcn_norm`] needs.
pub const fn gcn_norm_scratch_len(num_src: usize) -> usize {
    num_src
}

/// `weights[e] = 1 / √(out-degree of u · in-degree of v)` for each edge `e` from `u` to `v`.
///
/// A weighted sum with these is `D^-½ A D^-½`, as in DGL's `GraphConv`. A GCN calls
/// [`Graph::with_self_loops`] first.
///
/// # Errors
/// If `weights` does not have shape (`num_edges`), `scratch` is shorter than
/// [`gcn_norm_scratch_len`], or `graph` is a part made by [`Graph::rows`].
///
/// ```
/// use kernlet::{Backend, Graph, gcn_norm};
///
/// let star = Graph::from_csr(4, &[0, 4], &[0, 1, 2, 3])?;
/// let mut weights = [0.0f32; 4];
/// gcn_norm(Backend::detect(), &star, (&mut weights).into(), &mut [0; 4])?;
/// assert_eq!(weights, [0.5; 4]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn gcn_norm<T: Float>(
    backend: Backend,
    graph: &Graph,
    mut weights: ViewMut<T>,
    scratch: &mut [u32],
) -> Result<(), Error> {
    run_gcn_norm(backend, graph, &mut weights, scratch)
}

/// Copies lists of edges with exactly one self-loop for each node, as PyG's `add_remaining_self_loops`.
/// Returns their new length, which is at most `nodes` more.
///
/// The other edges keep their order, and the loops follow by node. A loop has the weight of the node's
/// last old one, or else `fill`. Without `weights`, each old edge has 1.
///
/// # Errors
/// If the lists differ in length, an end is not below `nodes`, or an output is too short.
///
/// ```
/// let (mut src, mut dst, mut weights) = ([0; 4], [0; 4], [0.0f32; 4]);
/// let (edges, out) = ([&[1, 0][..], &[1, 1]], [&mut src[..], &mut dst]);
/// let len = kernlet::replace_self_loops(2, edges, Some(&[5.0, 7.0]), 1.0, out, &mut weights)?;
/// assert_eq!((&src[..len], &dst[..len], &weights[..len]), (&[0, 0, 1][..], &[1, 0, 1][..], &[7.0, 1.0, 5.0][..]));
/// # Ok::<(), kernlet::Error>(())
/// ```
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
    let mut put = |at: usize, edge: (u32, u32, T)| {
        if let (Some(src), Some(dst), Some(weight)) =
            (out_src.get_mut(at), out_dst.get_mut(at), out_weights.get_mut(at))
        {
            (*src, *dst, *weight) = edge;
        }
    };
    (0..nodes as u32).for_each(|node| put(others + node as usize, (node, node, fill)));
    let mut next = 0;
    for (edge, (&src, &dst)) in src.iter().zip(dst).enumerate() {
        let weight = weights.and_then(|all| all.get(edge).copied()).unwrap_or(T::ONE);
        put(if src == dst { others + src as usize } else { next }, (src, dst, weight));
        next += usize::from(src != dst);
    }
    Ok(others + nodes)
}

/// Normalises `weights` in place as PyG's `GCNConv` does: each is divided by the square roots of the
/// weighted in-degrees at both of its ends, or becomes 0 where one of those is 0.
///
/// `scratch` has an element for each node, and tells their number. For the layer's self-loops, call
/// [`replace_self_loops`] first. Every board gives the same bits.
///
/// # Errors
/// If the lists differ in length, or an end is not a node.
///
/// ```
/// // An edge 0→1 of weight 3, and a loop on each node.
/// let (edges, mut weights) = ([&[0, 0, 1][..], &[1, 0, 1]], [3.0f32, 1.0, 1.0]);
/// kernlet::pyg_norm(edges, &mut weights, &mut [0.0; 2])?;
/// assert_eq!(weights, [1.5, 1.0, 0.25]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn pyg_norm<T: Float>(
    edges: [&[u32]; 2],
    weights: &mut [T],
    scratch: &mut [T],
) -> Result<(), Error> {
    run_pyg_norm(edges, weights, scratch)
}

compiled!(
    pub(crate) fn run_gcn_norm<T: Float>(
        backend: Backend,
        graph: &Graph,
        weights: &mut ViewMut<T>,
        scratch: &mut [u32],
    ) -> Result<(), Error> {
        spec::gcn_norm::check(graph, weights.layout())?;
        let (out_degrees, _) = split("scratch", graph.num_src(), scratch)?;
        graph.out_degrees(out_degrees)?;
        Ok(run::gcn_norm::weigh(backend, graph, out_degrees, weights)?)
    }

    pub(crate) fn run_pyg_norm<T: Float>(
        edges: [&[u32]; 2],
        weights: &mut [T],
        factors: &mut [T],
    ) -> Result<(), Error> {
        spec::gcn_norm::check_edges(edges, Some(weights.len()), factors.len())?;
        factors.fill(T::ZERO);
        for (&dst, &weight) in edges[1].iter().zip(&*weights) {
            if let Some(degree) = factors.get_mut(dst as usize) {
                *degree = *degree + weight;
            }
        }
        for degree in factors.iter_mut().filter(|degree| **degree != T::ZERO) {
            *degree = T::ONE / Vector::splat(pulp::Scalar, *degree).sqrt().first();
        }
        let factor = |node: u32| factors.get(node as usize).map_or(T::ZERO, |&factor| factor);
        for ((&src, &dst), weight) in edges[0].iter().zip(edges[1]).zip(weights) {
            *weight = factor(src) * *weight * factor(dst);
        }
        Ok(())
    }
);
