//! The generator's words, many at a time. Lanes leapfrog the one sequence.

use pulp::bytemuck::{cast_slice, cast_slice_mut};

use crate::micro::cores::dispatch;
use crate::micro::parts::{Isa, enter};
use crate::rng::{Jump, word_of};
use crate::{Backend, Rng};

/// The words of a round: enough states to hide the latency of a vector multiplication. NEON's
/// narrow registers would spill with more than 16.
pub const ROUND_WORDS: usize = if cfg!(target_arch = "aarch64") { 16 } else { 32 };
pub const BLOCK_WORDS: usize = 1024;

/// Aligned, so that no register straddles cache lines.
#[repr(align(64))]
pub struct WordBlock(pub [[u32; ROUND_WORDS]; BLOCK_WORDS / ROUND_WORDS]);

/// The factor and the weight of the jump to each lane.
static TO_LANE: [[u64; ROUND_WORDS]; 2] = {
    let (mut table, mut lane) = ([[0; ROUND_WORDS]; 2], 0);
    while lane < ROUND_WORDS {
        Jump { factor: table[0][lane], weight: table[1][lane] } = Jump::over(lane as u64);
        lane += 1;
    }
    table
};

#[inline(always)]
fn to_lane(lane: usize) -> Jump {
    Jump { factor: TO_LANE[0][lane], weight: TO_LANE[1][lane] }
}

/// The states of the next round's words.
#[repr(C, align(64))]
pub struct Rounds<S> {
    /// A register of each makes the two of [`Isa::join_wide`].
    states: [[u32; ROUND_WORDS]; 2],
    addend: u64,
    simd: S,
}

impl<S: Isa> Rounds<S> {
    const STEP: Jump = Jump::over(ROUND_WORDS as u64);

    /// Leaves `rng` where it is.
    #[inline(always)]
    pub fn new(simd: S, rng: &Rng) -> Self {
        let (state, increment) = rng.state();
        let addend = Self::STEP.apply(0, increment);
        let mut rounds = Self { states: [[0; ROUND_WORDS]; 2], addend, simd };
        for lane in 0..ROUND_WORDS {
            let state = to_lane(lane).apply(state, increment);
            (rounds.states[0][lane], rounds.states[1][lane]) = (state as u32, (state >> 32) as u32);
        }
        for (a, b) in rounds.pairs() {
            [*a, *b] = simd.join_wide([*a, *b]);
        }
        rounds
    }

    #[inline(always)]
    fn pairs(&mut self) -> impl Iterator<Item = (&mut S::u32s, &mut S::u32s)> {
        let [a, b] = &mut self.states;
        cast_slice_mut(a).iter_mut().zip(cast_slice_mut(b))
    }

    #[inline(always)]
    pub fn draw(&mut self) -> [u32; ROUND_WORDS] {
        let (simd, addend, mut words) = (self.simd, self.addend, [0; ROUND_WORDS]);
        for ((a, b), words) in self.pairs().zip(words.chunks_exact_mut(S::U32_LANES)) {
            let halves = simd.split_wide([*a, *b]);
            let (lows, highs) = cast_slice(&halves).split_at(S::U32_LANES);
            for ((word, &low), &high) in words.iter_mut().zip(lows).zip(highs) {
                *word = word_of(low, high);
            }
            [*a, *b] = simd.mul_add_wide([*a, *b], Self::STEP.factor, addend);
        }
        words
    }
}

/// Draws the next `count` words, at most a block.
#[inline(never)]
pub fn draw_block<'a>(
    backend: Backend,
    rng: &mut Rng,
    count: usize,
    block: &'a mut WordBlock,
) -> &'a [u32] {
    let (count, start, rows) = (count.min(BLOCK_WORDS), &*rng, &mut block.0);
    dispatch!(backend, |simd| enter!(simd, {
        let mut rounds = Rounds::new(simd, start);
        for words in rows.iter_mut().take(count.div_ceil(ROUND_WORDS)) {
            *words = rounds.draw();
        }
    }));
    rng.jump(TO_ROUND[count / ROUND_WORDS]);
    rng.jump(to_lane(count % ROUND_WORDS));
    &block.0.as_flattened()[..count]
}

/// The jump over each number of whole rounds in a block.
static TO_ROUND: [Jump; BLOCK_WORDS / ROUND_WORDS + 1] = {
    let (mut table, mut rounds) = ([Jump::over(0); BLOCK_WORDS / ROUND_WORDS + 1], 0);
    while rounds < table.len() {
        table[rounds] = Jump::over((rounds * ROUND_WORDS) as u64);
        rounds += 1;
    }
    table
};

impl WordBlock {
    pub const ZERO: Self = Self([[0; ROUND_WORDS]; BLOCK_WORDS / ROUND_WORDS]);
}
