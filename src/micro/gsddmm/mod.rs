//! gsddmm: one result for each edge, a block of edges at a time.

mod dot;
mod map;
mod pieces;

pub use {dot::*, map::*, pieces::*};
