//! Random fills.

use super::boundary::{Out, Seeded};
use crate::ops::random::{
    run_bernoulli, run_integers, run_normal, run_permutation, run_shuffle, run_uniform,
};
use crate::{Backend, Float, Integer, Number, Rng};

/// Every number type can hold a 0 or a 1.
trait Bit: Number + From<bool> {}
impl<N: Number + From<bool>> Bit for N {}

export! {
    /// Starts stream number `stream` of `seed`. Both are scrambled, to decorrelate neighbours.
    fn rng_seed(rng: *mut Rng, seed: u64, stream: u64) {
        borrow!(rng);
        rng.write(Rng::new(seed, stream));
    }

    /// Without the scrambling of kl_rng_seed: word for word the PCG32 of these two values.
    fn rng_seed_pcg(rng: *mut Rng, state: u64, stream: u64) {
        borrow!(rng);
        rng.write(Rng::from_pcg(state, stream));
    }

    /// Skips words in O(log n).
    fn rng_advance(rng: *mut Rng, words: u64) {
        borrow!(rng = Seeded(rng));
        rng.advance(words);
    }

    /// Draws the next word. `word`: One value.
    fn rng_next(rng: *mut Rng, word: *mut u32) {
        borrow!(rng = Seeded(rng), word);
        word.write(rng.next_word());
    }

    /// Fills from [low, high). low must be below high, by a finite difference. `out`: Any shape.
    fn uniform<T: Float>(rng: *mut Rng, low: T, high: T, out: Out<T>) {
        borrow!(rng = Seeded(rng), out);
        run_uniform(Backend::detect(), rng, [low, high], out)?;
    }

    /// Fills from a normal distribution. mean and std_dev must be finite, and std_dev at least 0.
    /// `out`: Any shape.
    fn normal<T: Float>(rng: *mut Rng, mean: T, std_dev: T, out: Out<T>) {
        borrow!(rng = Seeded(rng), out);
        run_normal(Backend::detect(), rng, [mean, std_dev], out)?;
    }

    /// Writes 1 with a probability within [0, 1], and otherwise 0. `out`: Any shape.
    fn bernoulli<M: Bit>(rng: *mut Rng, probability: f32, out: Out<M>) {
        borrow!(rng = Seeded(rng), out);
        run_bernoulli(Backend::detect(), rng, probability, out)?;
    }

    /// Fills from [low, high), without bias. `out`: Any shape.
    fn integers<I: Integer>(rng: *mut Rng, low: I, high: I, out: Out<I>) {
        borrow!(rng = Seeded(rng), out);
        run_integers(Backend::detect(), rng, [low, high], out)?;
    }

    /// Reorders axis 0. `rows`: (n, ...).
    fn shuffle<N: Number>(rng: *mut Rng, rows: Out<N>) {
        borrow!(rng = Seeded(rng), rows);
        run_shuffle(rng, rows).map_err(|error| E::from(error).renamed("axis", "rows"))?;
    }

    /// 0 to n - 1 in random order. `out`: (n).
    fn permutation(rng: *mut Rng, out: Out<u32>) {
        borrow!(rng = Seeded(rng), out);
        run_permutation(rng, out)?;
    }
}
