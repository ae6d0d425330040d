//! Element-wise functions, and the loops that map or copy.

mod copy;
mod functions;
mod map;

pub use {copy::*, functions::*, map::*};
