//! Turns bytes into choices. Smaller bytes make simpler cases, so shrinking and mutation work.

use rand_core::Rng;
use rand_pcg::Pcg32;

pub struct Source<'a> {
    bytes: &'a [u8],
    /// Supplies element values, and the choices once the bytes run out.
    noise: Pcg32,
}

impl<'a> Source<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let hash = |state: u64, &byte| (state ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        Self { bytes, noise: Pcg32::new(bytes.iter().fold(1, hash), 0) }
    }

    pub fn seeded(seed: u64) -> Self {
        Self { bytes: &[], noise: Pcg32::new(seed, 1) }
    }

    pub fn noise(&mut self) -> u64 {
        self.noise.next_u64()
    }

    pub fn noise_below(&mut self, bound: usize) -> usize {
        (self.noise() % bound as u64) as usize
    }

    fn byte(&mut self) -> usize {
        match self.bytes.split_off_first() {
            Some(&byte) => byte.into(),
            None => self.noise_below(256),
        }
    }

    /// `bound` is at most 65,536.
    pub fn below(&mut self, bound: usize) -> usize {
        let high = if bound > 256 { self.byte() << 8 } else { 0 };
        (high | self.byte()) % bound
    }

    pub fn between(&mut self, least: usize, most: usize) -> usize {
        least + self.below(most - least + 1)
    }

    pub fn flag(&mut self) -> bool {
        self.below(2) == 1
    }

    /// False for the bytes 0 and 255, which fuzzers favour.
    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds / 2
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub fn permutation(&mut self, len: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..len).collect();
        for last in 1..len {
            order.swap(last, self.noise_below(last + 1));
        }
        order
    }

    /// A size close to one at which 32- or 64-bit arithmetic overflows.
    pub fn near_limit(&mut self) -> usize {
        let top = usize::MAX;
        let limit =
            self.pick(&[1 << 16, 1 << 31, u32::MAX as usize, top / 8, top / 4, top / 2, top]);
        limit.wrapping_add(self.below(5)).wrapping_sub(2)
    }
}
