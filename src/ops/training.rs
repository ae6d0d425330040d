//! The loss, dropout and the optimiser.

use super::compiled;
use crate::micro::training::AdamStep;
use crate::spec::Logits;
use crate::{Adam, Backend, Error, Float, Rng, View, ViewMut, run, spec};

/// The mean softmax cross-entropy of the labelled rows, and if asked its gradient by `logits`.
///
/// `logits` has shape (rows, classes). Each row has a class in `labels`, or [`NO_LABEL`](crate::NO_LABEL) to mask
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
    run_loss(backend, Logits::Apart(&logits, grad.as_mut()), labels)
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
    run_loss(backend, Logits::InPlace(&mut logits), labels)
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
    run_dropout_in_place(backend, rng, probability, &mut x)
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
    run_adam_step(backend, &options, step, &grad, [&mut weights, &mut mean, &mut square])
}

compiled!(
    pub(crate) fn run_loss<T: Float>(
        backend: Backend,
        logits: Logits<T>,
        labels: &[u32],
    ) -> Result<T, Error> {
        run::training::cross_entropy(backend, logits, labels)
    }

    pub(crate) fn run_dropout<T: Float>(
        backend: Backend,
        rng: &mut Rng,
        probability: f32,
        x: &View<T>,
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        spec::random::check_probability(probability)?;
        out.layout().check_shape("out", x.shape())?;
        Ok(run::elementwise::copy(backend, x, out)
            .map(|()| run::training::dropout(backend, rng, probability, out))?)
    }

    pub(crate) fn run_dropout_in_place<T: Float>(
        backend: Backend,
        rng: &mut Rng,
        probability: f32,
        x: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        spec::random::check_probability(probability)
            .map(|()| run::training::dropout(backend, rng, probability, x))
    }

    pub(crate) fn run_adam_step<T: Float>(
        backend: Backend,
        options: &Adam<T>,
        step: u32,
        grad: &View<T>,
        state: [&mut ViewMut<T>; 3],
    ) -> Result<(), Error> {
        let [weights, mean, square] = state.each_ref().map(|view| view.layout());
        spec::training::check_adam(options, step, [grad.layout(), weights, mean, square])?;
        Ok(run::elementwise::map(backend, AdamStep::new(options, step), state, [Some(grad)])?)
    }
);
