//! The samplers, drawn from `rand_pcg`'s generator. The arithmetic of an attempt is part of their
//! definition.

use super::elements::{for_each_index, get, tabulate};
use super::random::Stream;
use crate::element::{Beta, Exponential, Gamma, Given, MOST_DRAWS, Poisson, Sampler};
use crate::error::check_domain;
use crate::{Error, Float, Rng, View, ViewMut, spec};

fn sample<T: Float, D: Sampler<T>>(
    rng: &mut Rng,
    views: [View<T>; 2],
    mut out: ViewMut<D::Value>,
) -> Result<(), Error> {
    for (name, view) in D::NAMES.iter().zip(&views) {
        view.layout().check_broadcasts_to(name, out.shape())?;
        let mut allowed = true;
        for_each_index(out.shape(), |index| allowed &= D::allows(get(view, index)));
        check_domain(allowed, name, D::DOMAIN)?;
    }
    let mut words = Stream::of(rng);
    tabulate(&mut out, |index| {
        let parameters = views.map(|view| get(&view, index));
        let roots = parameters.map(|parameter| D::radicand(parameter).sqrt());
        let attempt = |words: &mut Stream| {
            let bits: [u64; MOST_DRAWS] =
                core::array::from_fn(
                    |number| if number < D::DRAWS { words.bits(T::WORDS) } else { 0 },
                );
            let draws = core::array::from_fn(|number| D::draw(number, bits[number]));
            let seed = if T::WORDS == 1 { bits[0] | bits[1] << 32 } else { bits[0] };
            (D::attempt::<false>(&Given { parameters, roots, draws }), seed)
        };
        let (mut value, seed) = attempt(&mut words);
        let own = &mut Rng::new(seed, 0);
        while value.is_nan() {
            value = attempt(&mut Stream::of(own)).0;
        }
        D::value(value, parameters[0])
    });
    Ok(())
}

/// The definition of [`exponential`](crate::exponential).
pub fn exponential<T: Float>(rng: &mut Rng, scale: View<T>, out: ViewMut<T>) -> Result<(), Error> {
    sample::<T, Exponential>(rng, [scale, scale], out)
}

/// The definition of [`gamma`](crate::gamma).
pub fn gamma<T: Float>(
    rng: &mut Rng,
    shape: View<T>,
    scale: View<T>,
    out: ViewMut<T>,
) -> Result<(), Error> {
    sample::<T, Gamma>(rng, [shape, scale], out)
}

/// The definition of [`beta`](crate::beta).
pub fn beta<T: Float>(
    rng: &mut Rng,
    alpha: View<T>,
    beta: View<T>,
    out: ViewMut<T>,
) -> Result<(), Error> {
    sample::<T, Beta>(rng, [alpha, beta], out)
}

/// The definition of [`poisson`](crate::poisson).
pub fn poisson<T: Float>(rng: &mut Rng, rate: View<T>, out: ViewMut<u32>) -> Result<(), Error> {
    sample::<T, Poisson>(rng, [rate, rate], out)
}

/// The definition of [`categorical`](crate::categorical).
pub fn categorical<T: Float>(
    rng: &mut Rng,
    weights: View<T>,
    mut out: ViewMut<u32>,
) -> Result<(), Error> {
    let greatest = spec::samplers::check_weights(&weights)?;
    let shares = || {
        (0..weights.len())
            .map(|at| u128::from(spec::samplers::share(get(&weights, &[at]), greatest)))
    };
    let (total, mut words) = (shares().sum::<u128>(), Stream::of(rng));
    tabulate(&mut out, |_| {
        let mut left = (u128::from(words.bits(2)) * total) >> 64;
        shares()
            .take_while(|&share| left.checked_sub(share).map(|rest| left = rest).is_some())
            .count() as u32
    });
    Ok(())
}
