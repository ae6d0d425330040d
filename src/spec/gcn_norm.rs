//! The shape of a graph convolution's weights.

use crate::error::{check_count, check_len, check_room};
use crate::graph::check_indices;
use crate::view::Layout;
use crate::{Error, Graph};

pub fn check(graph: &Graph, weights: &Layout) -> Result<(), Error> {
    graph.check_whole()?;
    weights.check_vector("weights", graph.num_edges())
}

/// Lists of one length, whose ends are among `nodes`.
pub fn check_edges(
    [src, dst]: [&[u32]; 2],
    weights: Option<usize>,
    nodes: usize,
) -> Result<(), Error> {
    check_len("dst", src.len(), dst.len())?;
    check_len("weights", src.len(), weights.unwrap_or(src.len()))?;
    check_count("num_nodes", nodes)?;
    check_indices("src", src, nodes)?;
    check_indices("dst", dst, nodes)
}

/// Returns how many edges are no loops. The lists in `room` must hold those, and a loop for each node.
pub fn check_loops(
    [src, dst]: [&[u32]; 2],
    weights: Option<usize>,
    nodes: usize,
    room: [usize; 3],
) -> Result<usize, Error> {
    check_edges([src, dst], weights, nodes)?;
    let others = src.iter().zip(dst).filter(|(src, dst)| src != dst).count();
    for (name, room) in ["out_src", "out_dst", "out_weights"].into_iter().zip(room) {
        check_room(name, others.saturating_add(nodes), room)?;
    }
    Ok(others)
}
