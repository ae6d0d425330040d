//! gsddmm: one result for each edge, a block of edges at a time.

mod dot;
mod map;
mod swizzles;

pub use dot::{Terms, dot_block, dot_fours};
pub use map::{map_strided, run_loop};
pub use swizzles::Writer;
