//! Training.

use super::boundary::{In, Out, Seeded, optional, peek_one};
use crate::ops::training::{run_adam_step, run_dropout, run_dropout_in_place, run_loss};
use crate::spec::Logits;
use crate::{Adam, Backend, Float, Rng};

/// `kl_adam_<type>`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RawAdam<T> {
    pub learning_rate: T,
    pub beta1: T,
    pub beta2: T,
    pub epsilon: T,
    pub weight_decay: T,
}

export! {
    /// The mean softmax cross-entropy of the rows whose label is not KL_NO_LABEL, or 0 if none is.
    /// `logits`: (num_labels, classes). `labels`: (num_labels). `loss`: One value.
    /// `grad`: The shape of logits, or NULL.
    fn cross_entropy<T: Float>(
        logits: In<T>, labels: *const u32, num_labels: usize, loss: *mut T, grad: Out<T>
    ) {
        borrow!(logits, labels = (labels, num_labels), loss, grad = optional(grad));
        loss.write(run_loss(Backend::detect(), Logits::Apart(logits, grad), labels)?);
    }

    /// kl_cross_entropy, with the gradient written over the logits.
    /// `logits`: (num_labels, classes). `labels`: (num_labels). `loss`: One value.
    fn cross_entropy_in_place<T: Float>(
        logits: Out<T>, labels: *const u32, num_labels: usize, loss: *mut T
    ) {
        borrow!(logits, labels = (labels, num_labels), loss);
        loss.write(run_loss(Backend::detect(), Logits::InPlace(logits), labels)?);
    }

    /// Zeroes each element with a probability within [0, 1], and scales the others to keep the mean.
    /// For the gradient, run it on grad_out with a copy of rng as it was. `x`, `out`: One shape.
    fn dropout<T: Float>(rng: *mut Rng, probability: f32, x: In<T>, out: Out<T>) {
        borrow!(rng = Seeded(rng), x, out);
        run_dropout(Backend::detect(), rng, probability, x, out)?;
    }

    /// kl_dropout, written over x. `x`: Any shape.
    fn dropout_in_place<T: Float>(rng: *mut Rng, probability: f32, x: Out<T>) {
        borrow!(rng = Seeded(rng), x);
        run_dropout_in_place(Backend::detect(), rng, probability, x)?;
    }

    /// Takes step number `step`, from 1, of PyTorch's Adam.
    /// `grad`, `weights`, `mean`, `square`: One shape. The last two start as zeros.
    fn adam_step<T: Float>(
        options: *const RawAdam<T>, step: u32, grad: In<T>, weights: Out<T>, mean: Out<T>,
        square: Out<T>
    ) {
        // SAFETY: nothing is borrowed yet. This copies it.
        let options = unsafe { peek_one(options) }.map_err(|no| E::from(no).renamed("", "options"));
        let RawAdam { learning_rate, beta1, beta2, epsilon, weight_decay } = *options?;
        let options = Adam { learning_rate, betas: [beta1, beta2], epsilon, weight_decay };
        borrow!(grad, weights, mean, square);
        run_adam_step(Backend::detect(), &options, step, grad, [weights, mean, square])?;
    }
}
