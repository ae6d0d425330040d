//! What microkernels are built from, and the plain data that plans hand to them.

mod address;
mod blocks;
mod combine;
mod edges;
mod features;
mod functions;
mod groups;
mod lanes;
mod long_sum;
mod members;
mod pairs;
mod precision;
mod swizzles;
mod vector;
mod walk;

pub use super::arch::Isa;
pub(crate) use super::arch::enter;
pub use address::{Gathered, Indices, Line, Matrix};
pub use blocks::{OnCacheLine, copy_block, load_rows};
pub use combine::{AnyOp, Combine, Copied, Multiplied};
pub use edges::{BLOCK_EDGES, EdgeBlock, EdgeRows, Edges, GROUP, MOST_EDGES, prefetch_row};
pub use features::{ARG, Cut, FEATURE_AXES, Features, LHS, MOST_AHEAD, OUT, RHS, edges_ahead};
pub use functions::{exp, exp_minus_one, exp_of_any, log, log_one_plus, polynomial};
pub use groups::{Group, Members, Pass, walk_groups};
pub use lanes::{Accumulator, Lanes};
pub use long_sum::{
    CHAIN, CHAINS, LongSum, LongSums, MOST_LONG_SUMS, by_regions, carried, parts_of,
    rows_before_hub,
};
pub use pairs::{PairLoops, Pairing, over_edges, over_rows};
pub use precision::{Plain, Precision, Scaled};
pub use swizzles::{Swizzle, for_each_batch};
pub use vector::{Vector, rolled_step, stay_rolled, word_order};
pub use walk::{Axis, Cursor, Walk};

#[cfg(all(target_arch = "arm", any(feature = "dsp", feature = "helium")))]
mod assembled;
#[cfg(all(target_arch = "arm", any(feature = "dsp", feature = "helium")))]
pub(crate) use assembled::assembled;
