//! The shape of a graph convolution's weights.

use crate::view::Layout;
use crate::{Error, Graph};

pub fn check(graph: &Graph, weights: &Layout) -> Result<(), Error> {
    graph.check_whole()?;
    weights.check_vector("weights", graph.num_edges())
}
