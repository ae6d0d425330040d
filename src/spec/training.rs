//! Labels, and the optimiser's options.

use super::elementwise::check_not_negative;
use crate::error::{check_count, check_domain, check_len};
use crate::view::Layout;
use crate::{Error, Float, View, ViewMut};

/// The label of a row that [`cross_entropy`](crate::cross_entropy) leaves out.
pub const NO_LABEL: u32 = u32::MAX;

/// The options of [`adam_step`](crate::adam_step), as in PyTorch's `Adam`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Adam<T> {
    pub(crate) learning_rate: T,
    pub(crate) betas: [T; 2],
    pub(crate) epsilon: T,
    pub(crate) weight_decay: T,
}

impl<T: Float> Adam<T> {
    /// PyTorch's defaults: betas of 0.9 and 0.999, an epsilon of 1e-8, and no weight decay.
    pub fn new(learning_rate: T) -> Self {
        let ratio = |top, bottom| T::from_u32(top) / T::from_u32(bottom);
        Self {
            learning_rate,
            betas: [ratio(9, 10), ratio(999, 1000)],
            epsilon: ratio(1, 100_000_000),
            weight_decay: T::ZERO,
        }
    }

    /// Sets the decay of the running mean of the gradient, and that of its square.
    #[must_use]
    pub fn betas(self, of_mean: T, of_square: T) -> Self {
        Self { betas: [of_mean, of_square], ..self }
    }

    /// Sets what is added to the root of the running square.
    #[must_use]
    pub fn epsilon(self, epsilon: T) -> Self {
        Self { epsilon, ..self }
    }

    /// Sets the multiple of each weight that is added to its gradient.
    #[must_use]
    pub fn weight_decay(self, weight_decay: T) -> Self {
        Self { weight_decay, ..self }
    }

    /// Below the first, the running mean of a gradient becomes 0, and below the second its running
    /// square. Left to decay, they would settle among the subnormals, which many CPUs compute
    /// slowly. The first leaves room for the factors that it meets. Without an epsilon, no value is
    /// too small to matter.
    pub(crate) fn floors(&self) -> [T; 2] {
        if self.epsilon == T::ZERO {
            [T::ZERO; 2]
        } else {
            [T::LEAST_NORMAL / T::EPSILON, T::LEAST_NORMAL]
        }
    }

    /// The learning rate and epsilon that stand for both bias corrections at `step`.
    pub(crate) fn corrected(&self, step: u32) -> (T, T) {
        let correction = |beta: T| {
            let (mut power, mut square, mut left) = (T::ONE, beta, step);
            while left != 0 {
                power = if left & 1 == 1 { power * square } else { power };
                (square, left) = (square * square, left >> 1);
            }
            T::ONE - power
        };
        let root = correction(self.betas[1]).sqrt();
        (self.learning_rate * root / correction(self.betas[0]), self.epsilon * root)
    }
}

pub fn check_loss(logits: &Layout, labels: &[u32], grad: Option<&Layout>) -> Result<(), Error> {
    let [rows, bound] = logits.lens("logits")?;
    check_len("labels", rows, labels.len())?;
    if rows > 0 {
        check_count("logits", bound)?;
    }
    for (position, &label) in labels.iter().enumerate() {
        if label != NO_LABEL && label as usize >= bound {
            return Err(Error::IndexOutOfRange {
                operand: "labels",
                position,
                index: label as usize,
                bound,
            });
        }
    }
    grad.map_or(Ok(()), |grad| grad.check_shape("grad", logits.shape()))
}

pub fn check_adam<T: Float>(
    options: &Adam<T>,
    step: u32,
    [grad, weights, mean, square]: [&Layout; 4],
) -> Result<(), Error> {
    check_not_negative("learning_rate", options.learning_rate)?;
    check_not_negative("epsilon", options.epsilon)?;
    check_not_negative("weight_decay", options.weight_decay)?;
    check_domain(
        options.betas.iter().all(|&beta| beta >= T::ZERO && beta < T::ONE),
        "betas",
        "within [0, 1)",
    )?;
    check_domain(step > 0, "step", "at least 1")?;
    grad.check_shape("grad", weights.shape())?;
    mean.check_shape("mean", weights.shape())?;
    square.check_shape("square", weights.shape())
}

/// The logits of a loss, and where their gradient goes.
pub enum Logits<'a, 'b, T> {
    Apart(&'a View<'a, T>, Option<&'a mut ViewMut<'b, T>>),
    InPlace(&'a mut ViewMut<'b, T>),
}
