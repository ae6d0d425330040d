//! The generator and its fills.

use super::Result;
use super::argument::{Seeded, borrow};
use super::view::Out;
use crate::kernel::random as kernel;
use crate::ops::{random as checks, ranges};
use crate::{Backend, Float, Integer, Number, Rng};

pub unsafe fn rng_seed(rng: *mut Rng, seed: u64, stream: u64) -> Result {
    borrow!(rng);
    rng.write(Rng::new(seed, stream));
    Ok(())
}

pub unsafe fn rng_seed_pcg(rng: *mut Rng, state: u64, stream: u64) -> Result {
    borrow!(rng);
    rng.write(Rng::from_pcg(state, stream));
    Ok(())
}

pub unsafe fn rng_advance(rng: *mut Rng, words: u64) -> Result {
    borrow!(rng = Seeded(rng));
    rng.advance(words);
    Ok(())
}

pub unsafe fn rng_next(rng: *mut Rng, word: *mut u32) -> Result {
    borrow!(rng = Seeded(rng), word);
    word.write(rng.next_word());
    Ok(())
}

pub unsafe fn uniform<T: Float>(rng: *mut Rng, low: T, high: T, out: Out<T>) -> Result {
    borrow!(rng = Seeded(rng), out);
    checks::check_uniform(low, high)?;
    T::uniform(Backend::detect(), rng, low, high, out);
    Ok(())
}

pub unsafe fn normal<T: Float>(rng: *mut Rng, mean: T, std_dev: T, out: Out<T>) -> Result {
    borrow!(rng = Seeded(rng), out);
    checks::check_normal(mean, std_dev)?;
    T::normal(Backend::detect(), rng, mean, std_dev, out);
    Ok(())
}

pub unsafe fn bernoulli<M: Number + From<bool>>(
    rng: *mut Rng,
    probability: f32,
    out: Out<M>,
) -> Result {
    borrow!(rng = Seeded(rng), out);
    checks::check_probability(probability)?;
    kernel::bernoulli(Backend::detect(), rng, probability, [true.into(), false.into()], out);
    Ok(())
}

pub unsafe fn integers<I: Integer>(rng: *mut Rng, low: I, high: I, out: Out<I>) -> Result {
    borrow!(rng = Seeded(rng), out);
    kernel::integers(Backend::detect(), rng, low, checks::count_between(low, high)?, out);
    Ok(())
}

pub unsafe fn shuffle<N: Number>(rng: *mut Rng, rows: Out<N>) -> Result {
    borrow!(rng = Seeded(rng), rows);
    checks::check_shuffle(rows.layout())?;
    kernel::shuffle(rng, rows);
    Ok(())
}

pub unsafe fn permutation(rng: *mut Rng, out: Out<u32>) -> Result {
    borrow!(rng = Seeded(rng), out);
    ranges::run_arange(Backend::SCALAR, 0, 1, out)?;
    kernel::shuffle(rng, out);
    Ok(())
}
