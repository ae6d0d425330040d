//! The loops of the samplers whose parameters vary by element. Their bits are permanent:
//!
//! ```text
//! for each element, in row-major order:
//!     attempt it from the next words, of which it always takes as many
//!     while that is rejected: attempt it from a generator that the first two of those seed
//! ```
//!
//! No element moves the words of a later one. So with SIMD, a batch makes all its first attempts in
//! lanes, and only the few that are rejected go on alone.

use super::parts::{Isa, Lanes, Vector, enter};
use super::random::Distribution;
use crate::Rng;
use crate::element::{Given, MOST_DRAWS, Sampler, Variate};
use crate::hints::unroll;

/// The elements of a batch. Their words fit a block.
pub const BATCH: usize = 80;

#[inline(always)]
fn given<T: Lanes + Variate, D: Sampler<T>>(parameters: [T; 2]) -> Given<T> {
    let mut roots = [T::ZERO; 2];
    for (root, &parameter) in roots.iter_mut().zip(&parameters).take(D::ROOTS) {
        *root = Vector::splat(pulp::Scalar, D::radicand(parameter)).sqrt().first();
    }
    Given { parameters, roots, draws: [T::ZERO; MOST_DRAWS] }
}

/// The first accepted attempt from the words of `rng`, and then from those of the generator they seed.
/// With `is_seeded`, `rng` is already that one.
#[inline(never)]
pub fn accepted<T: Lanes + Variate, D: Sampler<T>>(
    rng: &mut Rng,
    parameters: [T; 2],
    mut is_seeded: bool,
) -> T {
    let (mut given, mut own) = (given::<T, D>(parameters), rng.clone());
    loop {
        let mut start = own.clone();
        for (number, draw) in given.draws.iter_mut().enumerate().take(D::DRAWS) {
            *draw = D::draw(number, own.next_bits(T::WORDS));
        }
        if !is_seeded {
            *rng = own.clone();
        }
        let value = D::attempt::<false>(&given);
        if !value.is_nan() {
            return value;
        }
        if !is_seeded {
            (own, is_seeded) = (Rng::new(start.next_bits(2), 0), true);
        }
    }
}

/// Elements that are drawn together.
#[repr(align(64))]
pub struct Batch<T> {
    pub parameters: [[T; BATCH]; 2],
    roots: [[T; BATCH]; 2],
    draws: [[T; BATCH]; MOST_DRAWS],
    pub accepted: [T; BATCH],
}

impl<T: Lanes + Variate> Batch<T> {
    pub const fn new() -> Self {
        let ones = [T::ONE; BATCH];
        Self { parameters: [ones; 2], roots: [ones; 2], draws: [ones; MOST_DRAWS], accepted: ones }
    }

    /// Draws as many elements as there are `words` for.
    #[inline(always)]
    #[allow(unconditional_panic, reason = "`unroll!` skips the indices past its end")]
    pub fn run<S: Isa, D: Sampler<T>>(&mut self, simd: S, words: &[u32]) {
        enter!(simd, {
            let (each, lanes) = (D::DRAWS * T::WORDS, Vector::<T, S>::LANES);
            let len = (words.len() / each).min(BATCH);
            let whole = len.next_multiple_of(lanes).min(BATCH);
            let pair = |words: &[u32]| {
                words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word))
            };
            let mut bits = [0; BATCH];
            unroll!(for number in 0..MOST_DRAWS {
                if number < D::DRAWS {
                    for (bits, own) in bits.iter_mut().zip(words.chunks_exact(each)) {
                        *bits = pair(&own[number * T::WORDS..][..T::WORDS]);
                    }
                    for (draw, &bits) in self.draws[number][..whole].iter_mut().zip(&bits) {
                        *draw = D::draw(number, bits);
                    }
                }
            });
            for (roots, parameters) in self.roots.iter_mut().zip(&self.parameters).take(D::ROOTS) {
                for (roots, own) in
                    roots[..whole].chunks_exact_mut(lanes).zip(parameters.chunks_exact(lanes))
                {
                    roots.copy_from_slice(
                        Vector::from_fn(simd, |lane| D::radicand(own[lane])).sqrt().lanes(),
                    );
                }
            }
            for at in 0..whole {
                let mut draws = [T::ZERO; MOST_DRAWS];
                unroll!(for number in 0..MOST_DRAWS {
                    draws[number] = self.draws[number][at];
                });
                let (parameters, roots) = (
                    [self.parameters[0][at], self.parameters[1][at]],
                    [self.roots[0][at], self.roots[1][at]],
                );
                self.accepted[at] = D::attempt::<true>(&Given { parameters, roots, draws });
            }
            for start in (0..len).step_by(lanes) {
                let values =
                    Vector::from_fn(simd, |lane| self.accepted[(start + lane).min(BATCH - 1)]);
                let mut rejected =
                    !values.eq(values).to_bits() & (u32::MAX >> (32 - lanes.min(len - start)));
                while rejected != 0 {
                    let at = (start + rejected.trailing_zeros() as usize) % BATCH;
                    let rng =
                        &mut Rng::new(pair(words.get(at * each..at * each + 2).unwrap_or(&[])), 0);
                    self.accepted[at] = accepted::<T, D>(
                        rng,
                        [self.parameters[0][at], self.parameters[1][at]],
                        true,
                    );
                    rejected &= rejected - 1;
                }
            }
        })
    }
}

/// An index, with the probability of its share. It holds where each share ends, and the last is not 0.
#[derive(Clone, Copy)]
pub struct Categorical<'a>(pub &'a [u64]);

impl Distribution for Categorical<'_> {
    type Value = u32;
    const WORDS: usize = 2;

    #[inline(always)]
    fn value(self, bits: u64) -> u32 {
        let total = self.0.last().map_or(0, |&total| total);
        let point = ((u128::from(bits) * u128::from(total)) >> 64) as u64;
        self.0.partition_point(|&end| end <= point) as u32
    }
}
