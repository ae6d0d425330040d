//! Random fills, drawn from `rand_pcg`'s generator.

use rand_core::Rng as _;
use rand_pcg::Pcg32;

use super::elements::{for_each_index, get, set, tabulate};
use crate::{Error, Float, Integer, MAX_AXES, Rng, ViewMut, spec};

/// `rand_pcg`'s generator in the state of an [`Rng`], which it moves on when dropped.
pub(super) struct Stream<'a> {
    pcg: Pcg32,
    drawn: u64,
    rng: &'a mut Rng,
}

impl<'a> Stream<'a> {
    pub fn of(rng: &'a mut Rng) -> Self {
        let (state, increment) = rng.state();
        // `new` adds the increment and takes one step.
        let mut pcg = Pcg32::new(state.wrapping_sub(increment), increment >> 1);
        pcg.advance(u64::MAX);
        Self { pcg, drawn: 0, rng }
    }

    pub fn bits(&mut self, words: usize) -> u64 {
        self.drawn += words as u64;
        if words == 1 { self.pcg.next_u32().into() } else { self.pcg.next_u64() }
    }

    /// On [0, 1), from as many top bits as the mantissa holds.
    pub fn unit<T: Float>(&mut self) -> T {
        let bits = self.bits(T::WORDS);
        let (kept, digits) = if T::WORDS == 1 { (bits >> 8, 24) } else { (bits >> 11, 53) };
        let digit = |place: u32| if kept >> place & 1 == 1 { T::ONE } else { T::ZERO };
        (0..digits).fold(T::ZERO, |fraction, place| (fraction + digit(place)) * T::HALF)
    }

    fn below(&mut self, count: u64) -> u64 {
        loop {
            if count < 1 << 32 {
                let product = self.bits(1) * count;
                if product % (1 << 32) >= (1 << 32) % count {
                    return product >> 32;
                }
            } else {
                let masked =
                    self.bits(2) & count.checked_next_power_of_two().unwrap_or(0).wrapping_sub(1);
                if masked < count {
                    return masked;
                }
            }
        }
    }
}

impl Drop for Stream<'_> {
    fn drop(&mut self) {
        self.rng.advance(self.drawn);
    }
}

/// The definition of [`uniform`](crate::uniform).
pub fn uniform<T: Float>(rng: &mut Rng, low: T, high: T, mut out: ViewMut<T>) -> Result<(), Error> {
    spec::random::check_uniform(low, high)?;
    let mut words = Stream::of(rng);
    tabulate(&mut out, |_| {
        let value = low + (high - low) * words.unit();
        if value < high { value } else { high.next_down() }
    });
    Ok(())
}

/// The definition of [`normal`](crate::normal). The fitted inverse CDF is part of it.
pub fn normal<T: Float>(
    rng: &mut Rng,
    mean: T,
    std_dev: T,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    spec::random::check_normal(mean, std_dev)?;
    let mut words = Stream::of(rng);
    tabulate(&mut out, |_| {
        let bits = words.bits(T::WORDS);
        mean + std_dev * T::deviate(bits, T::depth(bits))
    });
    Ok(())
}

/// The definition of [`bernoulli`](crate::bernoulli).
pub fn bernoulli<M: Copy + From<bool>>(
    rng: &mut Rng,
    probability: f32,
    mut out: ViewMut<M>,
) -> Result<(), Error> {
    spec::random::check_probability(probability)?;
    let mut words = Stream::of(rng);
    tabulate(&mut out, |_| (words.unit::<f32>() < probability).into());
    Ok(())
}

/// The definition of [`integers`](crate::integers).
pub fn integers<I: Integer>(
    rng: &mut Rng,
    low: I,
    high: I,
    mut out: ViewMut<I>,
) -> Result<(), Error> {
    let count = spec::random::count_between(low, high)?;
    let mut words = Stream::of(rng);
    tabulate(&mut out, |_| low.plus(words.below(count)));
    Ok(())
}

/// The definition of [`shuffle`](crate::shuffle).
pub fn shuffle<T: Copy>(rng: &mut Rng, mut rows: ViewMut<T>) -> Result<(), Error> {
    spec::random::check_shuffle(rows.layout())?;
    let (layout, mut words) = (*rows.layout(), Stream::of(rng));
    let shape = layout.shape();
    for last in (1..if layout.is_empty() { 0 } else { shape[0] }).rev() {
        let other = words.below(last as u64 + 1) as usize;
        for_each_index(&shape[1..], |within| {
            let [a, b] = [last, other].map(|row| {
                let mut index = [row; MAX_AXES];
                index[1..shape.len()].copy_from_slice(within);
                index
            });
            let (a, b) = (&a[..shape.len()], &b[..shape.len()]);
            let (at_a, at_b) = (get(&rows.as_view(), a), get(&rows.as_view(), b));
            set(&mut rows, a, at_b);
            set(&mut rows, b, at_a);
        });
    }
    Ok(())
}

/// The definition of [`permutation`](crate::permutation).
pub fn permutation(rng: &mut Rng, mut out: ViewMut<u32>) -> Result<(), Error> {
    super::arange(0, 1, out.reborrow())?;
    shuffle(rng, out)
}
