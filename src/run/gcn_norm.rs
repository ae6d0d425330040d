//! The weights of a graph convolution, edge by edge.

use crate::micro::elementwise::InverseSqrt;
use crate::micro::parts::{Indices, Lanes, Vector};
use crate::plan::{ShapeMismatch, require};
use crate::target::HAS_SIMD;
use crate::{Backend, Graph, ViewMut};

#[inline(always)]
pub fn weigh<T: Lanes>(
    backend: Backend,
    graph: &Graph,
    out_degrees: &[u32],
    weights: &mut ViewMut<T>,
) -> Result<(), ShapeMismatch> {
    require(
        weights.shape().first() == Some(&graph.num_edges()) && out_degrees.len() == graph.num_src(),
    )?;
    require(weights.len() == graph.num_edges() && graph.sources().len() == graph.num_edges())?;
    let (line, ids) = (weights.rows(), Indices::of(graph.edge_ids()));
    // SAFETY: each position has an id, which has a weight.
    unsafe {
        if ids == Indices::POSITIONS && line.step == 1 {
            each_edge(graph, out_degrees, |position| line.first.add(position));
        } else {
            each_edge(graph, out_degrees, |position| line.at(ids.at(position)));
        }
    }
    if HAS_SIMD { super::elementwise::map(backend, InverseSqrt, [weights], []) } else { Ok(()) }
}

/// With lanes it writes only the products of the degrees, whose roots get a pass of their own.
///
/// # Safety
/// - Each edge of `graph` has a source, each source a degree, and each position a writable `weight`.
#[inline(always)]
unsafe fn each_edge<T: Lanes>(
    graph: &Graph,
    out_degrees: &[u32],
    weight: impl Fn(usize) -> *mut T,
) {
    for positions in graph.row_ranges() {
        let in_degree = T::from_count(positions.end - positions.start);
        for position in positions {
            // SAFETY: the position is that of an edge.
            unsafe {
                let source = *graph.sources().get_unchecked(position) as usize;
                let product = T::from_u32(*out_degrees.get_unchecked(source)) * in_degree;
                let root = || Vector::splat(pulp::Scalar, product).sqrt().first();
                *weight(position) = if HAS_SIMD { product } else { T::ONE / root() };
            }
        }
    }
}
