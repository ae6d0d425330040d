//! Samplers.

use super::boundary::{In, Out, Seeded};
use crate::ops::samplers::{run_beta, run_categorical, run_exponential, run_gamma, run_poisson};
use crate::{Backend, Float, Rng};

export! {
    /// Draws from exponential distributions. `scale`: The means, finite and above 0. It broadcasts to out.
    /// `out`: Any shape.
    fn exponential<T: Float>(rng: *mut Rng, scale: In<T>, out: Out<T>) {
        borrow!(rng = Seeded(rng), scale, out);
        run_exponential(Backend::detect(), rng, [scale, scale], out)?;
    }

    /// Draws from gamma distributions. No value is 0.
    /// `shape`, `scale`: Finite and above 0. They broadcast to out. `out`: Any shape.
    fn gamma<T: Float>(rng: *mut Rng, shape: In<T>, scale: In<T>, out: Out<T>) {
        borrow!(rng = Seeded(rng), shape, scale, out);
        run_gamma(Backend::detect(), rng, [shape, scale], out)?;
    }

    /// Draws from beta distributions. No value is 0 or 1.
    /// `alpha`, `beta`: Finite and above 0. They broadcast to out. `out`: Any shape.
    fn beta<T: Float>(rng: *mut Rng, alpha: In<T>, beta: In<T>, out: Out<T>) {
        borrow!(rng = Seeded(rng), alpha, beta, out);
        run_beta(Backend::detect(), rng, [alpha, beta], out)?;
    }

    /// Draws from Poisson distributions. `rate`: From 0 to 2^31. It broadcasts to out. `out`: Any shape.
    fn poisson<T: Float>(rng: *mut Rng, rate: In<T>, out: Out<u32>) {
        borrow!(rng = Seeded(rng), rate, out);
        run_poisson(Backend::detect(), rng, [rate, rate], out)?;
    }

    /// Draws indices into weights, each as likely as its weight.
    /// `weights`: (n), finite, at least 0, and not all 0. `out`: Any shape. `scratch`: At least n.
    fn categorical<T: Float>(
        rng: *mut Rng, weights: In<T>, out: Out<u32>, scratch: *mut u64, scratch_len: usize
    ) {
        borrow!(rng = Seeded(rng), weights, out, scratch = (scratch, scratch_len));
        run_categorical(Backend::detect(), rng, weights, out, scratch)?;
    }
}
