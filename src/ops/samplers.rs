//! Seeded draws whose parameters broadcast to the output, and draws by weight.

use super::compiled;
use crate::element::{Beta, Exponential, Gamma, Poisson, Sampler};
use crate::error::{check_domain, split};
use crate::micro::parts::Lanes;
use crate::micro::samplers::Categorical;
use crate::{Backend, Error, Float, Rng, View, ViewMut, run, spec};

/// Fills `out` from exponential distributions whose means are `scale`.
///
/// # Errors
/// If a parameter does not broadcast to `out`, or one of its values is not finite and above 0.
///
/// ```
/// use kernlet::{Backend, Rng, View, exponential};
///
/// let mut waits = [0.0f32; 8];
/// exponential(Backend::detect(), &mut Rng::new(1, 0), View::scalar(&2.0), (&mut waits).into())?;
/// assert!(waits.iter().all(|&wait| wait >= 0.0));
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn exponential<T: Float>(
    backend: Backend,
    rng: &mut Rng,
    scale: View<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_exponential(backend, rng, [&scale, &scale], &mut out)
}

/// Fills `out` from gamma distributions. No value is below the least normal number.
///
/// # Errors
/// If a parameter does not broadcast to `out`, or one of its values is not finite and above 0.
///
/// ```
/// use kernlet::{Backend, Rng, View, gamma};
///
/// let (shapes, mut out) = ((&[0.01f32, 1e6]).into(), [0.0; 2]);
/// gamma(Backend::detect(), &mut Rng::new(1, 0), shapes, View::scalar(&2.0), (&mut out).into())?;
/// assert!(out[0] > 0.0 && (out[1] - 2e6).abs() < 2e4);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn gamma<T: Float>(
    backend: Backend,
    rng: &mut Rng,
    shape: View<T>,
    scale: View<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_gamma(backend, rng, [&shape, &scale], &mut out)
}

/// Fills `out` from beta distributions. No value is 0 or 1.
///
/// # Errors
/// If a parameter does not broadcast to `out`, or one of its values is not finite and above 0.
///
/// ```
/// use kernlet::{Backend, Rng, View, beta};
///
/// // Thompson sampling: one draw for each arm.
/// let (wins, losses, mut luck) = (View::from(&[900.0f32, 100.0]), View::from(&[100.0, 900.0]), [0.0; 2]);
/// beta(Backend::detect(), &mut Rng::new(1, 0), wins, losses, (&mut luck).into())?;
/// assert!(luck[0] > luck[1]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn beta<T: Float>(
    backend: Backend,
    rng: &mut Rng,
    alpha: View<T>,
    beta: View<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_beta(backend, rng, [&alpha, &beta], &mut out)
}

/// Fills `out` from Poisson distributions, whose rates are from 0 to 2³¹.
///
/// # Errors
/// If a parameter does not broadcast to `out`, or a rate is outside that range.
///
/// ```
/// use kernlet::{Backend, Rng, View, poisson};
///
/// let (rates, mut counts) = (View::from(&[0.0f32, 1e9]), [7; 2]);
/// poisson(Backend::detect(), &mut Rng::new(1, 0), rates, (&mut counts).into())?;
/// assert!(counts[0] == 0 && counts[1].abs_diff(1_000_000_000) < 200_000);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn poisson<T: Float>(
    backend: Backend,
    rng: &mut Rng,
    rate: View<T>,
    mut out: ViewMut<u32>,
) -> Result<(), Error> {
    run_poisson(backend, rng, [&rate, &rate], &mut out)
}

/// Fills `out` with indices into `weights`, each as likely as its weight. `scratch` needs an element for each.
///
/// Weights count in steps of 2⁻³¹ of the greatest, so one below that is never drawn.
///
/// # Errors
/// If `weights` does not have one axis, one is negative or not finite, all are 0, or `scratch` is too short.
///
/// ```
/// use kernlet::{Backend, Rng, categorical};
///
/// let mut picks = [0; 20];
/// categorical(Backend::detect(), &mut Rng::new(1, 0), (&[1.0f32, 0.0, 3.0]).into(), (&mut picks).into(), &mut [0; 3])?;
/// assert!(picks.contains(&2) && !picks.contains(&1));
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn categorical<T: Float>(
    backend: Backend,
    rng: &mut Rng,
    weights: View<T>,
    mut out: ViewMut<u32>,
    scratch: &mut [u64],
) -> Result<(), Error> {
    run_categorical(backend, rng, &weights, &mut out, scratch)
}

#[inline(always)]
fn checked_sample<T: Lanes + Float, D: Sampler<T>>(
    backend: Backend,
    rng: &mut Rng,
    parameters: [&View<T>; 2],
    out: &mut ViewMut<D::Value>,
) -> Result<(), Error> {
    for (name, parameter) in D::NAMES.iter().zip(parameters) {
        parameter.layout().check_broadcasts_to(name, out.shape())?;
        check_domain(out.is_empty() || run::samplers::all(parameter, D::allows), name, D::DOMAIN)?;
    }
    if out.is_empty() {
        Ok(())
    } else {
        Ok(run::samplers::sample::<T, D>(backend, rng, parameters, out)?)
    }
}

compiled!(
    pub(crate) fn run_exponential<T: Float>(
        backend: Backend,
        rng: &mut Rng,
        parameters: [&View<T>; 2],
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        checked_sample::<T, Exponential>(backend, rng, parameters, out)
    }

    pub(crate) fn run_gamma<T: Float>(
        backend: Backend,
        rng: &mut Rng,
        parameters: [&View<T>; 2],
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        checked_sample::<T, Gamma>(backend, rng, parameters, out)
    }

    pub(crate) fn run_beta<T: Float>(
        backend: Backend,
        rng: &mut Rng,
        parameters: [&View<T>; 2],
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        checked_sample::<T, Beta>(backend, rng, parameters, out)
    }

    pub(crate) fn run_poisson<T: Float>(
        backend: Backend,
        rng: &mut Rng,
        parameters: [&View<T>; 2],
        out: &mut ViewMut<u32>,
    ) -> Result<(), Error> {
        checked_sample::<T, Poisson>(backend, rng, parameters, out)
    }

    pub(crate) fn run_categorical<T: Float>(
        backend: Backend,
        rng: &mut Rng,
        weights: &View<T>,
        out: &mut ViewMut<u32>,
        scratch: &mut [u64],
    ) -> Result<(), Error> {
        let ((ends, _), mut total) = (split("scratch", weights.len(), scratch)?, 0);
        let greatest = spec::samplers::check_weights(weights)?;
        for (at, end) in ends.iter_mut().enumerate() {
            total +=
                weights.get(&[at]).map_or(0, |&weight| spec::samplers::share(weight, greatest));
            *end = total;
        }
        run::random::fill(backend, rng, Categorical(ends), out);
        Ok(())
    }
);
