//! How each distribution turns the words of one element into its value.

use pulp::bytemuck::try_cast;

use crate::Rng;
use crate::element::{Variate, Whole};
use crate::micro::{Core, ScalarCore};

pub trait Distribution: Copy {
    type Value: Copy;
    /// 1 or 2.
    const WORDS: usize;
    /// Whether it accepts all bits, and takes too few operations to need a draft.
    const IS_PLAIN: bool = false;

    fn value(self, bits: u64) -> Self::Value;

    /// The first part of a value whose chain of operations is too long for a core to overlap with
    /// the next value's. Blocks take all their drafts first, and then [`finish`](Self::finish) them.
    #[inline(always)]
    fn draft(self, bits: u64) -> Self::Value {
        self.value(bits)
    }

    #[inline(always)]
    fn finish(self, _bits: u64, draft: Self::Value) -> Self::Value {
        draft
    }

    /// Whether `bits` may be used, or would bias the result and must be drawn again.
    #[inline(always)]
    fn accepts(self, _bits: u64) -> bool {
        true
    }

    #[inline(always)]
    fn sample(self, rng: &mut Rng) -> Self::Value {
        loop {
            let bits = rng.next_bits(Self::WORDS);
            if self.accepts(bits) {
                return self.value(bits);
            }
        }
    }

    /// Writes the first of `len` neighbours, if a microcontroller has a faster loop than one by one.
    /// Returns how many.
    ///
    /// # Safety
    /// - `to` is writable for `len` values.
    #[inline(always)]
    unsafe fn start(self, _: &mut Rng, _to: *mut Self::Value, _len: usize) -> usize {
        0
    }
}

/// A [`Distribution::start`] for values so cheap that a loop's own instructions count.
///
/// # Safety
/// - `to` is writable for `len` values.
#[inline(never)]
unsafe fn by_pairs<D: Distribution>(
    distribution: D,
    rng: &mut Rng,
    to: *mut D::Value,
    len: usize,
) -> usize {
    let (mut local, mut to) = (rng.clone(), to.cast::<[D::Value; 2]>());
    let end = to.wrapping_add(len / 2);
    while to != end {
        // SAFETY: a pair is left before the end.
        unsafe { to.write([distribution.sample(&mut local), distribution.sample(&mut local)]) };
        to = to.wrapping_add(1);
    }
    *rng = local;
    len / 2 * 2
}

#[derive(Clone, Copy)]
pub struct Uniform<T> {
    low: T,
    width: T,
    greatest: T,
}

impl<T: Variate> Uniform<T> {
    pub fn new(low: T, high: T) -> Self {
        Self { low, width: high - low, greatest: high.next_down() }
    }
}

impl<T: Variate> Distribution for Uniform<T> {
    type Value = T;
    const WORDS: usize = T::WORDS;
    const IS_PLAIN: bool = true;

    #[inline(always)]
    fn value(self, bits: u64) -> T {
        let value = self.low + self.width * T::unit(bits);
        if self.greatest < value { self.greatest } else { value }
    }

    #[inline(always)]
    unsafe fn start(self, rng: &mut Rng, to: *mut T, len: usize) -> usize {
        let Ok(interval) = try_cast([self.low, self.width, self.greatest]) else { return 0 };
        // SAFETY: `to` is writable for those values, which the cast has shown to be `f32`.
        unsafe { ScalarCore.uniform(rng, interval, to.cast(), len) }
    }
}

#[derive(Clone, Copy)]
pub struct Normal<T> {
    pub mean: T,
    pub std_dev: T,
}

impl<T: Variate> Distribution for Normal<T> {
    type Value = T;
    const WORDS: usize = T::WORDS;

    #[inline(always)]
    fn value(self, bits: u64) -> T {
        self.finish(bits, self.draft(bits))
    }

    #[inline(always)]
    fn draft(self, bits: u64) -> T {
        T::depth(bits)
    }

    #[inline(always)]
    fn finish(self, bits: u64, depth: T) -> T {
        self.mean + self.std_dev * T::deviate(bits, depth)
    }
}

/// One of two values: the first with a given probability.
#[derive(Clone, Copy)]
pub struct Bernoulli<M> {
    /// How many of the 2²⁴ values of `u` are below the probability.
    threshold: u32,
    outcomes: [M; 2],
}

impl<M> Bernoulli<M> {
    pub fn new(probability: f32, outcomes: [M; 2]) -> Self {
        let scaled = probability * (1u32 << 24) as f32;
        let whole = scaled as u32;
        Self { threshold: whole + u32::from((whole as f32) < scaled), outcomes }
    }

    #[inline(always)]
    pub fn is_hit(&self, word: u32) -> bool {
        word >> 8 < self.threshold
    }
}

impl<M: Copy> Distribution for Bernoulli<M> {
    type Value = M;
    const WORDS: usize = 1;
    const IS_PLAIN: bool = true;

    #[inline(always)]
    fn value(self, bits: u64) -> M {
        let [hit, miss] = self.outcomes;
        if self.is_hit(bits as u32) { hit } else { miss }
    }

    #[inline(always)]
    unsafe fn start(self, rng: &mut Rng, to: *mut M, len: usize) -> usize {
        // SAFETY: `to` is writable for those values.
        unsafe { by_pairs(self, rng, to, len) }
    }
}

/// One of up to 2³² − 1 integers, by Lemire's multiplication.
#[derive(Clone, Copy)]
pub struct Narrow<I> {
    low: I,
    count: u32,
    /// 2³² mod `count`: this many words would favour some values.
    rejected: u32,
}

impl<I> Narrow<I> {
    #[inline]
    pub fn new(low: I, count: u32) -> Self {
        Self { low, count, rejected: count.wrapping_neg().checked_rem(count).unwrap_or(0) }
    }
}

impl<I: Whole> Distribution for Narrow<I> {
    type Value = I;
    const WORDS: usize = 1;

    #[inline(always)]
    fn value(self, bits: u64) -> I {
        self.low.plus(u64::from(bits as u32).wrapping_mul(self.count.into()) >> 32)
    }

    #[inline(always)]
    fn accepts(self, bits: u64) -> bool {
        (bits as u32).wrapping_mul(self.count) >= self.rejected
    }

    #[inline(always)]
    unsafe fn start(self, rng: &mut Rng, to: *mut I, len: usize) -> usize {
        // SAFETY: `to` is writable for those values.
        unsafe { by_pairs(self, rng, to, len) }
    }
}

/// One of 2³² or more integers, by masking: a 128-bit product would be slow on a microcontroller.
#[derive(Clone, Copy)]
pub struct Wide<I> {
    low: I,
    count: u64,
    mask: u64,
}

impl<I> Wide<I> {
    pub fn new(low: I, count: u64) -> Self {
        Self { low, count, mask: u64::MAX.wrapping_shr(count.wrapping_sub(1).leading_zeros()) }
    }
}

impl<I: Whole> Distribution for Wide<I> {
    type Value = I;
    const WORDS: usize = 2;

    #[inline(always)]
    fn value(self, bits: u64) -> I {
        self.low.plus(bits & self.mask)
    }

    #[inline(always)]
    fn accepts(self, bits: u64) -> bool {
        bits & self.mask < self.count
    }
}
