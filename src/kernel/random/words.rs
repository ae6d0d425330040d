//! The generator's words, a block at a time. Lanes leapfrog the one sequence.
//!
//! pulp has no 64-bit shifts, so this is plain arrays, which the compiler vectorises inside
//! [`Isa::enter`].

use crate::kernel::arch::{Isa, dispatch};
use crate::rng::{Jump, word_of};
use crate::{Backend, Rng};

/// Enough states to hide the latency of a 64-bit vector multiplication.
const LANES: usize = 32;
pub const BLOCK_WORDS: usize = 1024;

/// Aligned, so that no register straddles cache lines.
#[repr(align(64))]
pub struct Block(pub [[u32; LANES]; BLOCK_WORDS / LANES]);

/// The factor and the weight of the jump to each lane.
static TO_LANE: [[u64; LANES]; 2] = {
    let (mut table, mut lane) = ([[0; LANES]; 2], 0);
    while lane < LANES {
        Jump { factor: table[0][lane], weight: table[1][lane] } = Jump::over(lane as u64);
        lane += 1;
    }
    table
};

/// Draws the next `count` words, at most a block.
#[inline(never)]
pub fn draw<'a>(backend: Backend, rng: &mut Rng, count: usize, block: &'a mut Block) -> &'a [u32] {
    dispatch!(backend, |simd| simd.enter(
        #[inline(always)]
        || leapfrog(rng, count.min(BLOCK_WORDS), block)
    ));
    &block.0.as_flattened()[..count.min(BLOCK_WORDS)]
}

#[inline(always)]
fn leapfrog(rng: &mut Rng, count: usize, block: &mut Block) {
    let (state, increment) = rng.state();
    let to_lane = |lane: usize| Jump { factor: TO_LANE[0][lane], weight: TO_LANE[1][lane] };
    let mut states = [0; LANES];
    for (lane, slot) in states.iter_mut().enumerate() {
        *slot = to_lane(lane).apply(state, increment);
    }
    let round = const { Jump::over(LANES as u64) };
    for words in block.0.iter_mut().take(count.div_ceil(LANES)) {
        for (word, state) in words.iter_mut().zip(&mut states) {
            *word = word_of(*state);
            *state = round.apply(*state, increment);
        }
    }
    rng.jump(TO_ROUND[count / LANES]);
    rng.jump(to_lane(count % LANES));
}

/// The jump over each number of whole rounds in a block.
static TO_ROUND: [Jump; BLOCK_WORDS / LANES + 1] = {
    let (mut table, mut rounds) = ([Jump::over(0); BLOCK_WORDS / LANES + 1], 0);
    while rounds < table.len() {
        table[rounds] = Jump::over((rounds * LANES) as u64);
        rounds += 1;
    }
    table
};

impl Block {
    pub const ZERO: Self = Self([[0; LANES]; BLOCK_WORDS / LANES]);
}
