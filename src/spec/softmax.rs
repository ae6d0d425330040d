//! The groups that a softmax runs over.

use crate::view::Layout;
use crate::{Error, Graph};

/// What makes a group.
#[derive(Clone, Copy)]
pub enum Over<'a> {
    Axis(usize),
    /// The rows of axis 0 whose edges enter one node of a whole graph.
    InEdges(&'a Graph<'a>),
}

pub fn check(over: Over, x: &Layout, out: &Layout) -> Result<(), Error> {
    check_groups(over, "x", x)?;
    out.check_shape("out", x.shape())
}

pub fn check_groups(over: Over, name: &'static str, x: &Layout) -> Result<(), Error> {
    match over {
        Over::Axis(axis) => x.axis(axis).map(drop),
        Over::InEdges(graph) => {
            graph.check_whole().and(x.check_rows(name, graph.num_edges()).map(drop))
        }
    }
}
