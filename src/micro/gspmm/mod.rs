//! gspmm: each destination reduces the messages of its in-edges.
//!
//! The graph has a row of edges for each destination. The plain loop would add every message to the
//! output in memory. Here the features are cut into *tiles* of up to eight registers, and a tile of
//! the result stays in those registers across all the edges of a row:
//!
//! ```text
//! for each block of rows:                      so that its indices stay in cache
//!     for each tile of the features:           one call of a loop that is compiled for its size
//!         for each row of the block:
//!             sums = 0
//!             for each edge of the row:
//!                 sums += op(tile of lhs[source], tile of rhs[edge id])
//!             tile of out[row] = sums
//! ```
//!
//! `run::gspmm` has the two outer loops. `rows` has the two inner ones, for sums and for extremes,
//! and `loops` lists their compiled forms. The plan chooses what a tile is:
//!
//! - a `ContiguousTile`, where the features have long contiguous runs;
//! - a few swizzles, where broadcasting leaves only short runs or the strides have gaps;
//! - none, where a row has one element. `scalars` then lets the lanes go across edges.
//!
//! A microcontroller has no room for so many loops, and no cache to block for. It takes a tile through
//! all rows, with the two loops of `folds`. So does the compact tier on the scalar backend.
//!
//! A *hub* has more edges than one accumulator may add. It goes through the same loops a chain of
//! edges at a time, and long sums carry what they round away. No row's result depends on any other
//! row, so a call that is split by rows gives the same bits.

mod bf16;
mod folds;
mod loops;
mod rows;
mod scalars;
mod tile;

pub use bf16::{Widened, WidenedLoop, widened_loops};
pub use folds::Nodes;
pub use loops::{
    Choices, SwizzleLoop, TileLoop, sum_hub, swizzle_loops, tile_loops, transposed_loops,
};
pub use rows::{Aggregation, FloatAggregation};
pub use scalars::reduce_scalars;
