//! The random streams: their pinned values, their statistics, and how they split.

use kernlet::{Backend, Error, Rng, ViewMut, bernoulli, integers, normal, permutation, uniform};
use rand_core::Rng as _;
use rand_pcg::Pcg32;

use crate::cases::compare::{assert_same_values, call, implementations};
use crate::cases::steer::rng_giving;
use crate::cases::{Element, Real, Tensor};
use crate::fixture::{self, tensor};

type Fill<'a, T> = &'a dyn Fn(&mut Rng, ViewMut<T>) -> Result<(), Error>;

fn drawn<T: Element>(rng: &mut Rng, shape: &[usize], fill: Fill<T>) -> Vec<T> {
    let mut out = Tensor::blank(shape);
    fill(rng, out.view_mut()).unwrap();
    out.data
}

fn splitmix(state: u64) -> u64 {
    let steps = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];
    steps.iter().fold(state.wrapping_add(0x9e37_79b9_7f4a_7c15), |z, &(shift, factor)| {
        (z ^ (z >> shift)).wrapping_mul(factor)
    })
}

#[test]
fn the_words_are_pcg32s() {
    assert_eq!(splitmix(0), 0xe220_a839_7b1d_cdaf);
    // The first words of the demonstration program that comes with PCG.
    let mut demo = Rng::from_pcg(42, 54);
    assert_eq!([(); 3].map(|()| demo.next_word()), [0xa15c_02b7, 0x7b47_f409, 0xba1d_3330]);
    for (seed, stream) in [(0, 0), (0, 1), (111, 7), (u64::MAX, u64::MAX)] {
        let (mut ours, mut theirs) =
            (Rng::new(seed, stream), Pcg32::new(splitmix(seed), splitmix(splitmix(seed) ^ stream)));
        for jump in [0, 1, 1000, 1 << 40, u64::MAX] {
            ours.advance(jump);
            theirs.advance(jump);
            assert_eq!(ours.next_word(), theirs.next_u32());
        }
    }
}

#[cfg(feature = "rand_core_0_10")]
#[test]
fn rand_core_traits() {
    use rand_core::SeedableRng;

    let (mut ours, mut theirs, mut bytes) = (Rng::from_pcg(1, 2), Pcg32::new(1, 2), [[0; 11]; 2]);
    ours.fill_bytes(&mut bytes[0]);
    theirs.fill_bytes(&mut bytes[1]);
    assert_eq!(
        (bytes[0], ours.next_u64(), ours.next_u32()),
        (bytes[1], theirs.next_u64(), theirs.next_u32())
    );
    assert_eq!(Rng::seed_from_u64(5), Rng::new(5, 0));
    assert_eq!(Rng::from_seed((5u128 | 9 << 64).to_le_bytes()), Rng::new(5, 9));
}

/// Users store seeds and states, so none of these may ever change.
#[test]
fn the_streams_are_pinned() {
    fn digest<T: Element>(fill: Fill<T>) -> u64 {
        let values = drawn(&mut Rng::new(42, 0), &[100_000], fill);
        values.iter().fold(0, |digest, value| splitmix(digest ^ value.wide().to_bits()))
    }
    assert_eq!(Rng::new(42, 0).state(), (0x23061d37d93dcbcf, 0xafc3f574ca20e409));
    for backend in implementations() {
        let digests = [
            digest::<f32>(&|rng, out| call!(backend, uniform(rng, -1.0, 3.0, out))),
            digest::<f64>(&|rng, out| call!(backend, uniform(rng, -1.0, 3.0, out))),
            digest::<f32>(&|rng, out| call!(backend, normal(rng, 0.0, 1.0, out))),
            digest::<f64>(&|rng, out| call!(backend, normal(rng, 0.0, 1.0, out))),
            digest::<u8>(&|rng, out| call!(backend, bernoulli(rng, 0.3, out))),
            digest::<u32>(&|rng, out| call!(backend, integers(rng, 5, 3_000_000_000, out))),
            digest::<i64>(&|rng, out| call!(backend, integers(rng, -5, 3 << 40, out))),
            digest::<u32>(&permutation),
        ];
        let pinned = [
            0xf0294fa8021cf64d,
            0xd9624cb25a76cd47,
            0xc10f528433df32b2,
            0x39cc0838c14f3f96,
            0x5eb203f0b129ba3e,
            0xab33e85bd4f83d7a,
            0x4eb10e6f82d59d69,
            0x6d5068bd4315925c,
        ];
        assert_eq!(digests, pinned, "{backend:?}");
    }
}

fn normal_tails<T: Real>(name: &str, shift: u32, tolerance: f64) {
    let case = &fixture::cases("normal", name)[0];
    for (step, exact) in
        tensor::<u64>(&case["steps"]).data.into_iter().zip(tensor::<f64>(&case["z"]).data)
    {
        // A long fill takes the SIMD path.
        for (backend, len) in Backend::available().flat_map(|backend| [(backend, 1), (backend, 40)])
        {
            let deviate = |bits| {
                drawn(&mut rng_giving(bits), &[len], &|rng, out| {
                    normal(backend, rng, T::of(0.0), T::of(1.0), out)
                })[0]
                    .wide()
            };
            let z = deviate(step << shift);
            assert!(
                (z - exact).abs() <= tolerance * exact.abs().max(1.0),
                "{step}: {z}, expected {exact}"
            );
            assert_eq!(deviate(!(step << shift)), -z);
        }
    }
}

#[test]
fn normal_agrees_with_scipy_out_to_the_last_word() {
    normal_tails::<f32>("f32", 0, 2e-6);
    normal_tails::<f64>("f64", 12, 1e-13);
}

#[test]
fn uniform_never_reaches_high() {
    for backend in implementations() {
        let singles = drawn(&mut rng_giving(!0), &[500], &|rng, out| {
            call!(backend, uniform(rng, 1.0, 1f32.next_up(), out))
        });
        let doubles = drawn(&mut rng_giving(!0), &[500], &|rng, out| {
            call!(backend, uniform(rng, 1.0, 1f64.next_up(), out))
        });
        assert_eq!((singles, doubles), (vec![1.0; 500], vec![1.0; 500]));
    }
}

#[test]
fn bernoulli_is_set_just_below_its_probability() {
    let step = 2f32.powi(-24);
    for backend in implementations() {
        for (u, probability, expected) in [
            (0, 0.0, 0),
            (0, 1e-30, 1),
            (5, 5.0 * step, 0),
            (5, 5.5 * step, 1),
            (0xff_ffff, 1.0, 1),
        ] {
            let mask = drawn::<u8>(&mut rng_giving(u << 8 | 0xff), &[40], &|rng, out| {
                call!(backend, bernoulli(rng, probability, out))
            });
            assert_eq!(mask[0], expected, "{u} against {probability}");
        }
    }
}

/// The mean, and the second to fourth central moments.
fn moments(values: &[f64]) -> [f64; 4] {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let central =
        |power| values.iter().map(|value| (value - mean).powi(power)).sum::<f64>() / count;
    [mean, central(2), central(3), central(4)]
}

fn statistics<T: Real>(backend: Backend) {
    let rng = &mut Rng::new(111, 0);
    let mut sample = |shape: &[usize], is_normal: bool, a: f64, b: f64| -> Vec<f64> {
        let fill = if is_normal { normal::<T> } else { uniform::<T> };
        drawn(rng, shape, &|rng, out| fill(backend, rng, T::of(a), T::of(b), out))
            .into_iter()
            .map(T::wide)
            .collect()
    };
    let (small, large) = (&[8, 9, 11, 12][..], &[20, 30, 40][..]);
    for (shape, is_normal, a, b) in [
        (small, true, 1.0, 3.0),
        (small, true, 3.0, 1.0),
        (small, false, 0.0, 1.0),
        (large, false, -234.0, 123.0),
        (large, true, -1.0, 2.0),
    ] {
        let (mean, deviation) =
            if is_normal { (a, b) } else { ((a + b) / 2.0, (b - a) / 12f64.sqrt()) };
        let tolerance = if shape == small { 0.1 } else { 0.03 * deviation };
        let [actual_mean, variance, ..] = moments(&sample(shape, is_normal, a, b));
        assert!(
            (actual_mean - mean).abs() < tolerance
                && (variance.sqrt() - deviation).abs() < tolerance,
            "{a}, {b}"
        );
    }

    let normal_cdf = |z: f64| libm::erfc(-z / 2f64.sqrt()) / 2.0;
    for (is_normal, kurtosis) in [(false, 1.8), (true, 3.0)] {
        let (mut values, count) = (sample(&[200_000], is_normal, 0.0, 1.0), 200_000f64);
        // Four standard errors of a normal sample's skewness and kurtosis.
        let [_, second, third, fourth] = moments(&values);
        assert!((third / second.powf(1.5)).abs() < 4.0 * (6.0 / count).sqrt());
        assert!((fourth / (second * second) - kurtosis).abs() < 4.0 * (24.0 / count).sqrt());
        // Kolmogorov and Smirnov's test, at the 1% level.
        values.sort_by(f64::total_cmp);
        let gap = |(at, &value): (usize, &f64)| {
            (if is_normal { normal_cdf(value) } else { value } - (at as f64 + 0.5) / count).abs()
        };
        let distance = values.iter().enumerate().map(gap).fold(0.0, f64::max) + 0.5 / count;
        assert!(distance * count.sqrt() < 1.63, "{distance}");
    }
}

#[test]
fn moments_and_kolmogorov_smirnov() {
    Backend::available().for_each(statistics::<f32>);
    Backend::available().for_each(statistics::<f64>);
}

#[test]
fn neighbouring_seeds_and_streams_are_uncorrelated() {
    let sample = |(seed, stream)| {
        drawn::<f32>(&mut Rng::new(seed, stream), &[400_000], &|rng, out| {
            uniform(Backend::detect(), rng, -1.0, 1.0, out)
        })
    };
    for (a, b) in [
        ((0, 0), (0, 1)),
        ((0, 0), (1, 0)),
        ((1, 0), (0, 1)),
        ((7, 2), (7, 3)),
        ((111, 0), (222, 0)),
    ] {
        let correlation =
            3.0 * sample(a).iter().zip(sample(b)).map(|(a, b)| (a * b).wide()).sum::<f64>() / 4e5;
        assert!(correlation.abs() < 4.0 / 4e5f64.sqrt(), "{a:?} and {b:?}: {correlation}");
    }
}

/// Pearson's statistic of `cells` equally likely outcomes.
fn chi_squared(cells: usize, outcomes: &[usize]) -> f64 {
    let expected = outcomes.len() as f64 / cells as f64;
    let observed = |cell| outcomes.iter().filter(|&&outcome| outcome == cell).count() as f64;
    (0..cells).map(|cell| (observed(cell) - expected).powi(2) / expected).sum()
}

#[test]
fn integers_and_permutations_are_unbiased() {
    let rng = &mut Rng::new(9, 0);
    // Without rejection, one residue in three would get half of these.
    let values =
        drawn::<u32>(rng, &[30_000], &|rng, out| integers(Backend::detect(), rng, 0, 3 << 30, out));
    let cells: Vec<_> =
        values.iter().map(|value| (value % 3 + 3 * (value >> 30)) as usize).collect();
    assert!(chi_squared(9, &cells) < 20.1);
    let orders: Vec<_> = (0..6000).map(|_| drawn(rng, &[3], &permutation)).collect();
    let cells: Vec<_> = orders
        .iter()
        .map(|order| 2 * order[0] as usize + usize::from(order[1] < order[2]))
        .collect();
    assert!(chi_squared(6, &cells) < 15.1);
}

/// `words` is the number that an element takes.
fn check_splits<T: Element>(words: u64, fill: Fill<T>) {
    const LEN: usize = 1100;
    let start = Rng::new(3, 4);
    let mut end = start.clone();
    let whole = drawn(&mut end, &[LEN], fill);
    for split in 0..=LEN {
        let (mut continued, mut jumped) = (start.clone(), start.clone());
        assert_same_values(&drawn(&mut continued, &[split], fill), &whole[..split], split);
        jumped.advance(split as u64 * words);
        assert_eq!(jumped, continued);
        assert_same_values(&drawn(&mut jumped, &[LEN - split], fill), &whole[split..], split);
        assert_eq!(jumped, end);
    }
}

#[test]
fn a_fill_split_anywhere_equals_the_whole() {
    for backend in Backend::available() {
        check_splits::<f32>(1, &|rng, out| uniform(backend, rng, -1.0, 2.0, out));
        check_splits::<f64>(2, &|rng, out| uniform(backend, rng, -1.0, 2.0, out));
        check_splits::<f32>(1, &|rng, out| normal(backend, rng, -1.0, 2.0, out));
        check_splits::<f64>(2, &|rng, out| normal(backend, rng, -1.0, 2.0, out));
        check_splits::<u8>(1, &|rng, out| bernoulli(backend, rng, 0.4, out));
    }
}
