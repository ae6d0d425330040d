//! The loops of int8 models. Integer sums are exact, so every core gives the same bits, and a
//! microcontroller's own loops are chosen when the library is built.
//!
//! ```text
//! linear:     for a few rows, and a block of outputs:
//!                 sums = bias + x · weights      `dots`
//!                 out  = requantize(sums)        `finish`
//! aggregate:  for each node, and a block of columns:
//!                 sums = Σ weight · row          in 16 bits if the node has few edges
//!                 out  = sums · ratio
//! ```

#[cfg(all(target_arch = "arm", feature = "dsp", not(feature = "helium")))]
#[path = "dsp.rs"]
mod own;
#[cfg(all(target_arch = "arm", feature = "helium"))]
#[path = "helium.rs"]
mod own;
#[cfg(not(all(target_arch = "arm", any(feature = "dsp", feature = "helium"))))]
use portable as own;

mod aggregate;
mod linear;
#[cfg_attr(any(feature = "dsp", feature = "helium"), allow(dead_code))]
mod portable;

pub use aggregate::ByteAggregation;
pub use linear::{Results, linear};

use super::parts::Line;
use crate::spec::int8::Ratio;
use crate::target::HAS_ROOM;

/// The outputs whose sums are held at once. A multiple of four.
pub const BLOCK: usize = 64;
/// The rows that share each load of a weight.
const ROWS: usize = if HAS_ROOM { 4 } else { own::ROWS };
/// With at most so many edges, a sum of bytes fits 16 bits.
const FEW_EDGES: usize = 128;

/// It is *valid* if `x` has `rows` rows of `depth`, `weights` has `count` rows of `stride` with 32
/// readable bytes after them, `bias` has `count` elements, and `sums` is writable for [`ROWS`] rows
/// of [`BLOCK`]. `rows` is from 1 to `ROWS`, and `count` a multiple of four from 4 to `BLOCK`.
#[derive(Clone, Copy)]
#[repr(C)]
struct ByteDots {
    x: *const i8,
    weights: *const i8,
    /// `depth`, rounded up to a multiple of four.
    stride: usize,
    depth: usize,
    bias: *const i32,
    sums: *mut i32,
    count: usize,
    rows: usize,
    x_step: isize,
}

/// It is *valid* if each array has `len` elements, at least one, and `out` is writable.
#[repr(C)]
struct Finish {
    sums: *const i32,
    multipliers: *const i32,
    exponents: *const i8,
    out: *mut i8,
    len: usize,
    zero_point: i32,
    clamp: [i32; 2],
}

/// The sums of nodes with at most [`FEW_EDGES`] each, in some columns. It is *valid* as an
/// [`ByteAggregation`] of those is, with at least one node and a shift of at most 22.
#[derive(Clone, Copy)]
#[repr(C)]
struct FewEdges {
    indptr: *const u32,
    last_end: *const u32,
    sources: *const u32,
    x: Line<i8>,
    out: Line<i8>,
    ratio: Ratio,
    /// Of `x` and of `out`.
    zero_points: [i32; 2],
}

/// The greatest of `values`, or of the wrapping `steps` from each to the next.
#[inline(always)]
pub fn greatest(values: &[u32], steps: bool) -> u32 {
    own::greatest(values, steps)
}
