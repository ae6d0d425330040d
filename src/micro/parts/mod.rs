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
mod pieces;
mod precision;
mod unroll;
mod vector;
mod walk;

pub use super::arch::*;
pub use {address::*, blocks::*, combine::*, edges::*, features::*, functions::*};
pub use {groups::*, lanes::*};
pub use {long_sum::*, pairs::*, pieces::*, precision::*, unroll::*, vector::*, walk::*};

#[cfg(all(target_arch = "arm", any(feature = "dsp", feature = "helium")))]
mod assembled;
#[cfg(all(target_arch = "arm", any(feature = "dsp", feature = "helium")))]
pub(crate) use assembled::assembled;
