//! What microkernels are built from, and the plain data that plans hand to them.

mod address;
mod combine;
mod edges;
mod exp;
mod features;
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
pub use {address::*, combine::*, edges::*, exp::*, features::*, groups::*, lanes::*};
pub use {long_sum::*, pairs::*, pieces::*, precision::*, unroll::*, vector::*, walk::*};
