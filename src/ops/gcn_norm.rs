//! The edge weights of a graph convolution.

use super::compiled;
use crate::error::split;
use crate::micro::elementwise::InverseSqrt;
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
        let (first, step) = (weights.layout().offset(), weights.layout().stride(0));
        let buffer = weights.buffer();
        for (dst, positions) in graph.row_ranges().enumerate() {
            let in_degree = T::from_count(positions.len());
            for edge in graph.edges_at(dst, positions) {
                // Errors where others would index, as in graph building. The checks rule them out.
                let at = first.wrapping_add_signed(step.wrapping_mul(edge.id as isize));
                let found = buffer.get_mut(at).zip(out_degrees.get(edge.src as usize));
                let (weight, &out_degree) = found.ok_or(Error::PartialGraph)?;
                *weight = T::from_u32(out_degree) * in_degree;
            }
        }
        Ok(run::elementwise::map(backend, InverseSqrt, [weights], [])?)
    }
);
