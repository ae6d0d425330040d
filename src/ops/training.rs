//! The loss, dropout and the optimiser.

use super::random::check_probability;
use crate::error::{check_count, check_domain, check_len};
use crate::view::Layout;
use crate::{Adam, Backend, Error, Float, NO_LABEL, Rng, View, ViewMut};

/// The mean softmax cross-entropy of the labelled rows, and if asked its gradient by `logits`.
///
/// `logits` has shape (rows, classes). Each row has a class in `labels`, or [`NO_LABEL`] to mask
/// it out: its gradient is then 0 and its logits are not read. With no labelled row the loss is 0.
///
/// # Errors
/// If `labels` does not have an entry for each row, a label is not a class, or `grad` does not have
/// the shape of `logits`.
///
/// ```
/// use kernlet::{Backend, NO_LABEL, View, ViewMut, cross_entropy};
///
/// let (logits, mut grad) = (View::new(&[1.0f32, 1.0, 5.0, 9.0], &[2, 2])?, [0.0; 4]);
/// let for_logits = Some(ViewMut::new(&mut grad, &[2, 2])?);
/// let loss = cross_entropy(Backend::detect(), logits, &[0, NO_LABEL], for_logits)?;
/// assert_eq!((loss, grad), (2f32.ln(), [-0.5, 0.5, 0.0, 0.0]));
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn cross_entropy<T: Float>(
    backend: Backend,
    logits: View<T>,
    labels: &[u32],
    mut grad: Option<ViewMut<T>>,
) -> Result<T, Error> {
    run_loss(backend, &logits, labels, grad.as_mut())
}

/// [`cross_entropy`], with the gradient written over `logits`.
///
/// ```
/// use kernlet::{Backend, ViewMut, cross_entropy_in_place};
///
/// let mut logits = [1.0f32, 1.0];
/// cross_entropy_in_place(Backend::detect(), ViewMut::new(&mut logits, &[1, 2])?, &[1])?;
/// assert_eq!(logits, [0.5, -0.5]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn cross_entropy_in_place<T: Float>(
    backend: Backend,
    mut logits: ViewMut<T>,
    labels: &[u32],
) -> Result<T, Error> {
    run_loss_in_place(backend, &mut logits, labels)
}

/// Zeroes each element with `probability`, and multiplies the others by `1 / (1 − probability)`.
///
/// The zeroed elements are those that [`bernoulli`](crate::bernoulli) would set. No mask is kept:
/// for the gradient, run dropout on `grad_out` with a copy of the generator as it was before.
///
/// # Errors
/// If `probability` is not within [0, 1], or `out` does not have the shape of `x`.
///
/// ```
/// use kernlet::{Backend, Rng, dropout};
///
/// let mut out = [0.0f32; 50];
/// dropout(Backend::detect(), &mut Rng::new(1, 0), 0.5, (&[3.0; 50]).into(), (&mut out).into())?;
/// assert!(out.contains(&0.0) && out.contains(&6.0));
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn dropout<T: Float>(
    backend: Backend,
    rng: &mut Rng,
    probability: f32,
    x: View<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_dropout(backend, rng, probability, &x, &mut out)
}

/// [`dropout`], written over `x`.
///
/// ```
/// use kernlet::{Backend, Rng, dropout_in_place};
///
/// let (mut rng, mut x, mut grad) = (Rng::new(1, 0), [1.0f32; 50], [1.0f32; 50]);
/// let mut replay = rng.clone();
/// dropout_in_place(Backend::detect(), &mut rng, 0.2, (&mut x).into())?;
/// dropout_in_place(Backend::detect(), &mut replay, 0.2, (&mut grad).into())?;
/// assert_eq!(x, grad);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn dropout_in_place<T: Float>(
    backend: Backend,
    rng: &mut Rng,
    probability: f32,
    mut x: ViewMut<T>,
) -> Result<(), Error> {
    check_probability(probability)?;
    T::dropout(backend, rng, probability, &mut x);
    Ok(())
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
}

/// Takes step number `step`, from 1, of PyTorch's `Adam`. The running `mean` and `square` of the
/// gradient start as zeros. Every backend and board gives the same bits.
///
/// Unless epsilon is 0, a mean below 1e-31 (in `f64`, 1e-292) and a subnormal square become
/// 0, so that a weight which gets no gradient does not slow the step.
///
/// # Errors
/// If the four shapes differ, `step` is 0, a beta is outside [0, 1), or another option is negative
/// or not finite.
///
/// ```
/// use kernlet::{Adam, Backend, adam_step};
///
/// let (mut weights, mut mean, mut square) = ([1.0f32], [0.0], [0.0]);
/// let [w, m, s] = [&mut weights, &mut mean, &mut square].map(Into::into);
/// adam_step(Backend::detect(), Adam::new(0.1), 1, (&[5.0]).into(), w, m, s)?;
/// assert!((weights[0] - 0.9).abs() < 1e-6);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn adam_step<'a, T: Float>(
    backend: Backend,
    options: Adam<T>,
    step: u32,
    grad: View<T>,
    mut weights: ViewMut<'a, T>,
    mut mean: ViewMut<'a, T>,
    mut square: ViewMut<'a, T>,
) -> Result<(), Error> {
    check_adam(&options, step, [grad.layout(), weights.layout(), mean.layout(), square.layout()])?;
    T::adam_step(backend, &options, step, &grad, [&mut weights, &mut mean, &mut square]);
    Ok(())
}

pub(crate) fn run_loss<T: Float>(
    backend: Backend,
    logits: &View<T>,
    labels: &[u32],
    grad: Option<&mut ViewMut<T>>,
) -> Result<T, Error> {
    check_loss(logits.layout(), labels, grad.as_deref().map(ViewMut::layout))?;
    Ok(T::cross_entropy(backend, Some(logits), labels, grad))
}

pub(crate) fn run_loss_in_place<T: Float>(
    backend: Backend,
    logits: &mut ViewMut<T>,
    labels: &[u32],
) -> Result<T, Error> {
    check_loss(logits.layout(), labels, None)?;
    Ok(T::cross_entropy(backend, None, labels, Some(logits)))
}

pub(crate) fn run_dropout<T: Float>(
    backend: Backend,
    rng: &mut Rng,
    probability: f32,
    x: &View<T>,
    out: &mut ViewMut<T>,
) -> Result<(), Error> {
    check_probability(probability)?;
    out.layout().check_shape("out", x.shape())?;
    T::copy(backend, x, out);
    T::dropout(backend, rng, probability, out);
    Ok(())
}

pub(crate) fn check_loss(
    logits: &Layout,
    labels: &[u32],
    grad: Option<&Layout>,
) -> Result<(), Error> {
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

pub(crate) fn check_adam<T: Float>(
    options: &Adam<T>,
    step: u32,
    [grad, weights, mean, square]: [&Layout; 4],
) -> Result<(), Error> {
    super::check_not_negative("learning_rate", options.learning_rate)?;
    super::check_not_negative("epsilon", options.epsilon)?;
    super::check_not_negative("weight_decay", options.weight_decay)?;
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
