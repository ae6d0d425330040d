//! Random fills and shuffles.
//!
//! A fill is defined by the plainest loop, and its bits are permanent:
//!
//! ```text
//! for each element, in row-major order:
//!     repeat bits = the next one or two words until the distribution accepts them
//!     element = value(bits)
//! ```
//!
//! Microcontrollers and short fills run just that. Each word of PCG32 waits for the state before it,
//! but the state `n` words on is one multiply-add away. So with SIMD, lane `k` starts at word `k`,
//! and every lane leaps a *round* of words at a time:
//!
//! ```text
//! states = [the state k words on, for k in a round]
//! while elements are left:
//!     block  = up to 1,024 words, round by round, and never more than those elements need
//!     values = value(bits) of each accepted draw in the block
//!     write them in place, or scatter them if the view has gaps
//!     jump the generator over the block
//! ```
//!
//! A long contiguous fill of a cheap distribution skips the block, and converts in registers. No
//! path fuses a multiply-add, so all give the same bits and leave the generator in the same state.

mod distributions;
mod fills;
mod words;

pub use distributions::{Bernoulli, Distribution, Narrow, Normal, Uniform, Wide};
pub use fills::{fill_by_blocks, one_by_one, shuffle_rows};
pub use words::{BLOCK_WORDS, WordBlock, draw_block};
