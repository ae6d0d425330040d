//! The weights of a graph convolution.

use super::boundary::{Out, RawGraph, optional};
use crate::ops::gcn_norm::{run_gcn_norm, run_pyg_norm};
use crate::{Backend, Float};

export! {
    /// weights[e] = 1 / sqrt(out-degree of its source * in-degree of its destination).
    /// `weights`: (num_edges). `scratch`: At least KL_GCN_NORM_SCRATCH_LEN(num_src).
    fn gcn_norm<T: Float>(
        graph: *const RawGraph, weights: Out<T>, scratch: *mut u32, scratch_len: usize
    ) {
        borrow!(graph, weights, scratch = (scratch, scratch_len));
        run_gcn_norm(Backend::detect(), graph, weights, scratch)?;
    }

    /// Copies lists of edges with exactly one self-loop for each node, as PyG's add_remaining_self_loops.
    /// The loops come last. Each has the weight of the node's last old one, or else fill.
    /// `src`, `dst`: (num_edges). `weights`: (num_edges), or NULL for ones.
    /// `out_src`, `out_dst`, `out_weights`: (room), of which num_edges + num_nodes is always enough.
    /// `out_len`: One value, for the new number of edges.
    fn replace_self_loops<T: Float>(
        num_nodes: usize, num_edges: usize, src: *const u32, dst: *const u32, weights: *const T,
        fill: T, room: usize, out_src: *mut u32, out_dst: *mut u32, out_weights: *mut T,
        out_len: *mut usize
    ) {
        let (src, dst) = ((src, num_edges), (dst, num_edges));
        let weights = optional(weights).map(|first| (first, num_edges));
        let (out_src, out_dst, out_weights) = ((out_src, room), (out_dst, room), (out_weights, room));
        borrow!(src, dst, weights, out_src, out_dst, out_weights, out_len);
        let out = [out_src, out_dst];
        out_len.write(crate::replace_self_loops(num_nodes, [src, dst], weights, fill, out, out_weights)?);
    }

    /// As PyG's GCNConv: divides each weight by the square roots of the weighted in-degrees at both of
    /// its ends, or makes it 0 where one is 0. `src`, `dst`, `weights`: (num_edges). `scratch`: (num_nodes).
    fn pyg_norm<T: Float>(
        num_nodes: usize, num_edges: usize, src: *const u32, dst: *const u32, weights: *mut T,
        scratch: *mut T
    ) {
        let (src, dst) = ((src, num_edges), (dst, num_edges));
        borrow!(src, dst, weights = (weights, num_edges), scratch = (scratch, num_nodes));
        run_pyg_norm([src, dst], weights, scratch)?;
    }
}
