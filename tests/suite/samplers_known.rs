//! The samplers against SciPy's distributions, and their permanent streams.

use kernlet::*;

use crate::cases::compare::{call, implementations};
use crate::cases::{Real, reduced};
use crate::fixture::{self, tensor};

const NAMES: [&str; 4] = ["exponential", "gamma", "beta", "poisson"];

fn drawn<T: Real>(
    on: Option<Backend>,
    name: &str,
    rng: &mut Rng,
    parameters: [&[f64]; 2],
    rows: usize,
) -> Vec<f64> {
    let shape = [rows, parameters[0].len()];
    let [a, b] = parameters.map(|values| Vec::from_iter(values.iter().map(|&value| T::of(value))));
    let (mut values, mut counts) = (vec![T::CANARY; rows * shape[1]], vec![0; rows * shape[1]]);
    let (a, b, out) =
        (View::from(&a[..]), View::from(&b[..]), ViewMut::new(&mut values, &shape).unwrap());
    match name {
        "exponential" => call!(on, exponential(rng, a, out)),
        "gamma" => call!(on, gamma(rng, a, b, out)),
        "beta" => call!(on, beta(rng, a, b, out)),
        _ => {
            call!(on, poisson(rng, a, ViewMut::new(&mut counts, &shape).unwrap())).unwrap();
            return counts.into_iter().map(f64::from).collect();
        }
    }
    .unwrap();
    values.into_iter().map(T::wide).collect()
}

/// Pearson's statistic, in standard deviations above its mean.
fn misfit(bins: impl Iterator<Item = usize>, shares: &[f64]) -> f64 {
    let mut counts = vec![0.0; shares.len()];
    bins.for_each(|bin| counts[bin] += 1.0);
    let (total, freedom) = (counts.iter().sum::<f64>(), shares.len() as f64 - 1.0);
    let squares = counts
        .iter()
        .zip(shares)
        .map(|(count, share)| (count - total * share).powi(2) / (total * share));
    (squares.sum::<f64>() - freedom) / (2.0 * freedom).sqrt()
}

fn match_scipy<T: Real>() {
    for (name, case) in NAMES
        .iter()
        .flat_map(|name| fixture::cases("samplers", name).into_iter().map(move |case| (name, case)))
    {
        let [parameters, ends, shares] =
            ["parameters", "ends", "shares"].map(|key| tensor::<f64>(&case[key]).data);
        let misfit_of = |factor: f64| {
            let parameters = [&[parameters[0] * factor][..], &parameters[1..]];
            let values = drawn::<T>(
                Some(Backend::detect()),
                name,
                &mut Rng::new(14, 0),
                parameters,
                reduced(1_000_000),
            );
            misfit(values.iter().map(|value| ends.partition_point(|end| end < value)), &shares)
        };
        assert!(misfit_of(1.0) < 4.5, "{name} {parameters:?}: {}", misfit_of(1.0));
        assert!(misfit_of(0.7) > 4.5, "{name} {parameters:?} cannot be told from another");
    }
}

#[test]
fn distributions_match_scipy_in_f32() {
    match_scipy::<f32>();
}

#[test]
fn distributions_match_scipy_in_f64() {
    match_scipy::<f64>();
}

#[test]
fn categories_follow_their_weights() {
    let (weights, mut picks) = ([0.0f32, 3e38, 1e38, 0.0, 2e38, 2e35, 0.0], vec![0; 1_000_000]);
    let out = (&mut picks[..]).into();
    categorical(Backend::detect(), &mut Rng::new(14, 0), (&weights).into(), out, &mut [0; 7])
        .unwrap();
    let bins = picks.iter().map(|pick| [1, 2, 4, 5].binary_search(pick).unwrap());
    assert!(misfit(bins, &[3.0, 1.0, 2.0, 0.002].map(|weight| weight / 6.002)) < 4.5);
}

#[test]
fn extreme_parameters_keep_their_moments() {
    let draw = |name, a, b| {
        drawn::<f32>(Some(Backend::detect()), name, &mut Rng::new(3, 0), [&[a], &[b]], 100_000)
    };
    let upper = draw("beta", 0.001, 0.003).iter().filter(|&&value| value > 0.5).count();
    assert!(upper.abs_diff(25_000) < 600, "{upper}");
    assert!(draw("gamma", 0.01, 1.0).iter().all(|&value| value > 0.0));
    let scores =
        Vec::from_iter(draw("poisson", 1e9, 0.0).iter().map(|count| (count - 1e9) / 1e9f64.sqrt()));
    let moment = |power| scores.iter().map(|score| score.powi(power)).sum::<f64>() / 1e5;
    assert!(moment(1).abs() < 0.015 && (moment(2) - 1.0).abs() < 0.02);
}

const ARMS: [&[f64]; 2] =
    [&[0.05, 0.75, 1.0, 9.5, 10.0, 300.0, 2e9], &[0.5, 3.0, 0.25, 1.0, 40.0, 2.0, 1e9]];

#[test]
fn a_draw_can_be_split_by_a_jump() {
    for (name, words) in NAMES.into_iter().zip([1, 3, 6, 2]) {
        let whole = drawn::<f32>(Some(Backend::detect()), name, &mut Rng::new(5, 0), ARMS, 100);
        let mut rng = Rng::new(5, 0);
        rng.advance(words * 7 * 60);
        assert_eq!(drawn::<f32>(Some(Backend::SCALAR), name, &mut rng, ARMS, 40), whole[7 * 60..]);
    }
}

#[test]
fn the_streams_are_pinned() {
    let digest = |values: Vec<f64>| {
        values.iter().fold(0u64, |digest, value| {
            (digest.rotate_left(23) ^ value.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        })
    };
    for on in implementations() {
        let mut digests = Vec::from_iter(NAMES.iter().flat_map(|name| {
            [drawn::<f32>, drawn::<f64>]
                .map(|drawn| digest(drawn(on, name, &mut Rng::new(42, 0), ARMS, 10_000)))
        }));
        let (rng, mut picks) = (&mut Rng::new(42, 0), [0; 10_000]);
        let (weights, out) = (View::from(&ARMS[1][..6]), (&mut picks).into());
        match on {
            Some(on) => categorical(on, rng, weights, out, &mut [0; 6]).unwrap(),
            None => reference::categorical(rng, weights, out).unwrap(),
        }
        digests.push(digest(picks.map(f64::from).to_vec()));
        assert_eq!(
            digests,
            [
                0x7720922cd201978e,
                0x7a1a1e574f0aefed,
                0xf12b4b430502cfb3,
                0x8b3693ddaecb3944,
                0x64bead8a315a6f7e,
                0xc95a50e0530aa0f6,
                0x5535b3dd49b34946,
                0xbf545c0d1c8cd2d2,
                0x2b3333f07ae8a9fe
            ],
            "{on:?}"
        );
    }
}
