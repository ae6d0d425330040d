//! The random generator: PCG32, with its two words in the open.

use crate::Error;

/// A seeded stream of 32-bit words: PCG32 (XSH RR 64/32). It is not for cryptography.
///
/// The words, and the values that fills make of them, are the same on every backend and board and
/// in every release. With the `rand_core_0_10` feature it implements that crate's traits.
///
/// ```
/// use kernlet::Rng;
///
/// let mut rng = Rng::new(42, 0);
/// let (state, increment) = rng.state();
/// let words = [rng.next_word(), rng.next_word(), rng.next_word()];
///
/// let mut replay = Rng::from_state(state, increment)?;
/// replay.advance(2);
/// assert_eq!(replay.next_word(), words[2]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Rng {
    state: u64,
    /// Odd.
    increment: u64,
}

/// The map from a state to the one some words later: `state · factor + increment · weight`.
#[derive(Clone, Copy)]
pub(crate) struct Jump {
    pub factor: u64,
    pub weight: u64,
}

impl Jump {
    const ONE_WORD: Self = Self { factor: 6_364_136_223_846_793_005, weight: 1 };

    pub const fn over(mut words: u64) -> Self {
        let (mut total, mut power) = (Self { factor: 1, weight: 0 }, Self::ONE_WORD);
        while words != 0 {
            if words & 1 != 0 {
                total = total.then(power);
            }
            (power, words) = (power.then(power), words >> 1);
        }
        total
    }

    const fn then(self, next: Self) -> Self {
        Self { factor: self.factor.wrapping_mul(next.factor), weight: next.apply(self.weight, 1) }
    }

    #[inline(always)]
    pub const fn apply(self, state: u64, increment: u64) -> u64 {
        state.wrapping_mul(self.factor).wrapping_add(increment.wrapping_mul(self.weight))
    }
}

impl Rng {
    /// Stream number `stream` of `seed`. Both are scrambled first, so that neighbouring seeds and
    /// streams are uncorrelated.
    pub const fn new(seed: u64, stream: u64) -> Self {
        let mixed = mix(seed);
        Self::from_pcg(mixed, mix(mixed ^ stream))
    }

    /// Without the scrambling: word for word `rand_pcg::Pcg32::new(state, stream)`.
    pub const fn from_pcg(state: u64, stream: u64) -> Self {
        let increment = (stream << 1) | 1;
        Self { state: Jump::ONE_WORD.apply(state.wrapping_add(increment), increment), increment }
    }

    /// The state and the increment, which are all there is to save. C's `kl_rng` holds the same.
    pub const fn state(&self) -> (u64, u64) {
        (self.state, self.increment)
    }

    /// Carries on from a saved [`state`](Self::state).
    ///
    /// # Errors
    /// [`Error::Unseeded`] if `increment` is even, as in zeroed memory.
    pub const fn from_state(state: u64, increment: u64) -> Result<Self, Error> {
        if increment & 1 == 0 { Err(Error::Unseeded) } else { Ok(Self { state, increment }) }
    }

    /// Skips `words` words in O(log n). The period is 2⁶⁴, so `n.wrapping_neg()` goes back by `n`.
    pub const fn advance(&mut self, words: u64) {
        self.jump(Jump::over(words));
    }

    /// The next word of the stream.
    #[inline]
    pub const fn next_word(&mut self) -> u32 {
        let word = word_of(self.state as u32, (self.state >> 32) as u32);
        self.jump(Jump::ONE_WORD);
        word
    }

    /// One word or two, low word first.
    #[inline(always)]
    pub(crate) fn next_bits(&mut self, words: usize) -> u64 {
        let low = u64::from(self.next_word());
        if words == 1 { low } else { low | u64::from(self.next_word()) << 32 }
    }

    #[inline(always)]
    pub(crate) const fn jump(&mut self, jump: Jump) {
        self.state = jump.apply(self.state, self.increment);
    }
}

/// PCG's output, `((state >> 18) ^ state) >> 27` rotated by the top five bits, from the halves of
/// the state.
#[inline(always)]
pub(crate) const fn word_of(low: u32, high: u32) -> u32 {
    ((high >> 13) ^ (high << 5 | low >> 27)).rotate_right(high >> 27)
}

/// SplitMix64's first output from `state`.
const fn mix(state: u64) -> u64 {
    let z = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

#[cfg(feature = "rand_core_0_10")]
mod traits {
    use core::convert::Infallible;

    use rand_core::{SeedableRng, TryRng, utils};

    use super::Rng;

    impl TryRng for Rng {
        type Error = Infallible;

        #[inline]
        fn try_next_u32(&mut self) -> Result<u32, Infallible> {
            Ok(self.next_word())
        }

        #[inline]
        fn try_next_u64(&mut self) -> Result<u64, Infallible> {
            Ok(self.next_bits(2))
        }

        fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
            utils::fill_bytes_via_next_word(bytes, || self.try_next_u32())
        }
    }

    impl SeedableRng for Rng {
        /// The arguments of [`Rng::new`], each in little-endian order.
        type Seed = [u8; 16];

        fn from_seed(bytes: [u8; 16]) -> Self {
            let both = u128::from_le_bytes(bytes);
            Self::new(both as u64, (both >> 64) as u64)
        }

        /// Stream 0 of `seed`.
        fn seed_from_u64(seed: u64) -> Self {
            Self::new(seed, 0)
        }
    }
}
