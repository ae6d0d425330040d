//! The generator's words, a block at a time. Lanes leapfrog the one sequence.
//!
//! States are held as their 32-bit halves, since neither NEON nor AVX2 multiplies 64-bit lanes.

use pulp::bytemuck::cast_slice_mut;

use crate::kernel::arch::{Isa, dispatch};
use crate::rng::{Jump, word_of};
use crate::{Backend, Rng};

/// Enough states to hide the latency of a vector multiplication.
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
        || leapfrog(simd, rng, count.min(BLOCK_WORDS), block)
    ));
    &block.0.as_flattened()[..count.min(BLOCK_WORDS)]
}

#[inline(always)]
fn leapfrog<S: Isa>(simd: S, rng: &mut Rng, count: usize, block: &mut Block) {
    let (state, increment) = rng.state();
    let to_lane = |lane: usize| Jump { factor: TO_LANE[0][lane], weight: TO_LANE[1][lane] };
    let (mut lows, mut highs) = ([0; LANES], [0; LANES]);
    for (lane, (low, high)) in lows.iter_mut().zip(&mut highs).enumerate() {
        let state = to_lane(lane).apply(state, increment);
        (*low, *high) = (state as u32, (state >> 32) as u32);
    }
    let round = const { Jump::over(LANES as u64) };
    let addend = round.apply(0, increment);
    let [low_factor, high_factor] = [round.factor as u32, (round.factor >> 32) as u32];
    for words in block.0.iter_mut().take(count.div_ceil(LANES)) {
        for ((word, &low), &high) in words.iter_mut().zip(&lows).zip(&highs) {
            *word = word_of(low, high);
        }
        let lows = cast_slice_mut::<u32, S::u32s>(&mut lows);
        for (low, high) in lows.iter_mut().zip(cast_slice_mut(&mut highs)) {
            let crossed = simd.add_u32s(
                simd.mul_u32s(*low, simd.splat_u32s(high_factor)),
                simd.mul_u32s(*high, simd.splat_u32s(low_factor)),
            );
            let [next_low, carried] = simd.widening_mul_add(*low, low_factor, addend);
            (*low, *high) = (next_low, simd.add_u32s(carried, crossed));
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
