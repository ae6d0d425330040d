//! Ranks from pandas and SciPy, inputs that broke other libraries, and lanes too long for the
//! reference.

use kernlet::{
    Backend, Direction, Number, RankMethod, RankOptions, View, rank_fast_scratch_len, reference,
};
use serde_json::Value;

use crate::cases::compare::{assert_same_values, assert_within, implementations};
use crate::cases::rank::{DIRECTIONS, METHODS, NAN_RANKS};
use crate::cases::{Element, Palette, Real, Source, Tensor};
use crate::fixture::{self, count, tensor};

fn every_option() -> impl Iterator<Item = RankOptions> {
    let with_method = METHODS.into_iter().map(|method| RankOptions::new().method(method));
    let with_nan = with_method.flat_map(|options| NAN_RANKS.map(|nan| options.nan(nan)));
    let with_direction =
        with_nan.flat_map(|options| DIRECTIONS.map(|direction| options.direction(direction)));
    with_direction.flat_map(|options| [false, true].map(|pct| options.pct(pct)))
}

fn ranked<X: Element + Number, T: Real>(
    backend: Option<Backend>,
    x: &Tensor<X>,
    axis: usize,
    options: RankOptions,
) -> Tensor<T> {
    let mut out = Tensor::blank(&x.shape);
    match backend {
        Some(backend) => kernlet::rank(
            backend,
            x.view(),
            axis,
            options,
            out.view_mut(),
            &mut vec![0; x.shape[axis]],
        ),
        None => reference::rank(x.view(), axis, options, out.view_mut()),
    }
    .unwrap();
    out
}

fn agrees_with_pandas<X: Element + Number>(case: &Value) {
    let (x, axis, results) =
        (tensor::<X>(&case["x"]), count(&case["axis"]), tensor::<f64>(&case["out"]));
    assert_eq!(results.shape[0], every_option().count());
    for backend in implementations() {
        for (options, expected) in every_option().zip(results.data.chunks(x.len())) {
            assert_same_values(
                &ranked::<X, f64>(backend, &x, axis, options).data,
                expected,
                (backend, options),
            );
            let bounds: Vec<_> = expected.iter().map(|rank| rank * 2e-7).collect();
            let single = ranked::<X, f32>(backend, &x, axis, options).map(f32::wide);
            assert_within(&single, &Tensor::new(&x.shape, expected), &bounds, (backend, options));
        }
    }
    for backend in Backend::available() {
        let mut order = Tensor::blank(&x.shape);
        kernlet::argsort(
            backend,
            x.view(),
            axis,
            Direction::Ascending,
            order.view_mut(),
            &mut [0; 10],
        )
        .unwrap();
        assert_eq!(order.data, tensor::<u32>(&case["order"]).data);
    }
}

#[test]
fn pandas_fixtures() {
    for case in fixture::cases("rank", "rank") {
        agrees_with_pandas::<f32>(&case);
        agrees_with_pandas::<f64>(&case);
        if case["is_integer"] == true {
            agrees_with_pandas::<i32>(&case);
            agrees_with_pandas::<i64>(&case);
        }
    }
}

#[test]
fn spearman_fixtures() {
    for (case, backend) in fixture::cases("rank", "spearman")
        .iter()
        .flat_map(|case| Backend::available().map(move |b| (case, b)))
    {
        let (x, expected) = (tensor::<f32>(&case["x"]), tensor::<f64>(&case["out"]));
        let mut out = Tensor::blank(&expected.shape);
        kernlet::spearman_matrix(backend, x.view(), out.view_mut(), &mut [0; 200]).unwrap();
        assert_within(&out, &expected, &vec![1e-15; out.len()], backend);
    }
}

/// The sums of this many squared ranks overflow 64 bits.
#[test]
fn spearman_of_millions() {
    let rising: Vec<u32> = (0..3_100_000).collect();
    let x = kernlet::View::with_strides(&rising, &[rising.len(), 1], &[1, 0], 0).unwrap();
    let scratch = &mut vec![0; 3 * rising.len() + rank_fast_scratch_len(rising.len())];
    let (series, mut out) = (x.select(1, 0).unwrap(), Tensor::<f32>::blank(&[1, 1]));
    assert_eq!(
        kernlet::spearman(Backend::detect(), series, series.flip(0).unwrap(), scratch),
        Ok(-1.0f64)
    );
    kernlet::spearman_matrix(Backend::detect(), x, out.view_mut(), scratch).unwrap();
    assert_eq!(out.data, [1.0]);
}

#[track_caller]
fn assert_ranks<X: Element + Number>(x: &[X], options: RankOptions, expected: &[f32]) {
    for backend in implementations() {
        assert_same_values(
            &ranked(backend, &Tensor::new(&[x.len()], x), 0, options).data,
            expected,
            backend,
        );
    }
}

#[test]
fn inputs_that_broke_other_libraries() {
    let (nan, inf, ascending) = (f32::NAN, f32::INFINITY, RankOptions::default());
    let descending = ascending.direction(Direction::Descending);
    assert_ranks(&[1.0, nan, inf, -inf, 25.0], ascending, &[2.0, nan, 4.0, 1.0, 3.0]);
    assert_ranks(&[1.0, nan, inf, -inf, 25.0], descending, &[3.0, nan, 1.0, 4.0, 2.0]);
    assert_ranks(
        &[1, 2, 3, 4, 1, 2, 3, 4],
        ascending.method(RankMethod::Dense).pct(true),
        &[0.25, 0.5, 0.75, 1.0].repeat(2),
    );
    let in_order: Vec<_> = (1..=1000).map(|rank| rank as f32).collect();
    for options in [ascending, descending] {
        assert_ranks(&[7.0; 1000], options.method(RankMethod::First), &in_order);
    }
    assert_ranks(&[0.0, -0.0], ascending, &[1.5, 1.5]);
    assert_ranks(&[u64::MAX, u64::MAX - 1, 0], ascending, &[3.0, 2.0, 1.0]);
    assert_ranks(&[1.0 + f64::EPSILON, 1.0], ascending, &[2.0, 1.0]);
}

/// Against the standard library's stable sort, with each scratch.
fn check_long_lane<X: Element + Number>(x: &[X]) {
    let is_nan = |at: u32| x[at as usize].wide().is_nan();
    let compare = |&a: &u32, &b: &u32| {
        x[a as usize].partial_cmp(&x[b as usize]).unwrap_or(is_nan(a).cmp(&is_nan(b)))
    };
    let mut order: Vec<u32> = (0..x.len() as u32).collect();
    order.sort_by(compare);
    let (mut ranks, mut before) = (vec![f64::NAN; x.len()], 0);
    for ties in order.chunk_by(|a, b| compare(a, b).is_eq()).filter(|ties| !is_nan(ties[0])) {
        ties.iter()
            .for_each(|&at| ranks[at as usize] = before as f64 + (ties.len() + 1) as f64 / 2.0);
        before += ties.len();
    }
    for (backend, scratch_len) in
        Backend::available().flat_map(|b| [(b, x.len()), (b, rank_fast_scratch_len(x.len()))])
    {
        let (mut sorted, mut out, scratch) =
            (Tensor::blank(&[x.len()]), Tensor::blank(&[x.len()]), &mut vec![!0; scratch_len]);
        kernlet::argsort(backend, x.into(), 0, Direction::Ascending, sorted.view_mut(), scratch)
            .unwrap();
        kernlet::rank(backend, x.into(), 0, RankOptions::new(), out.view_mut(), scratch).unwrap();
        assert_same_values(&sorted.data, &order, (backend, x.len(), scratch_len));
        assert_same_values(&out.data, &ranks, (backend, x.len(), scratch_len));
    }
}

fn long_lanes_of<X: Element + Number>() {
    let source = &mut Source::seeded(8);
    for len in [63, 64, 65, 128, 129, 257, 1000, 1024, 1025, 2048, 2049, 4096, 4097, 9000, 140_000]
    {
        for palette in [Palette::SmallIntegers, Palette::Ordinary, Palette::Special, Palette::Bits]
        {
            check_long_lane(&Tensor::<X>::drawn(source, &[len], palette).data);
        }
        // Constant, sorted, reversed and organ-pipe.
        for shape in
            [|_, _| 3, |at, _| at, |at, len| len - at, |at: usize, len: usize| at.min(len - at)]
        {
            check_long_lane(&(0..len).map(|at| X::of(shape(at, len) as f64)).collect::<Vec<_>>());
        }
    }
}

/// The last element may be the first that needs more bits, or is NaN.
#[test]
fn few_distinct_values() {
    for last in [5.0, 0.0, -3.0, 0.1, f32::NAN] {
        let values = (0..1100).map(|at| (at * 7919 % 12 + 1) as f32).chain([last]);
        let x: Vec<_> = values.collect();
        let mut wanted = vec![0.0f32; x.len()];
        reference::rank(x[..].into(), 0, RankOptions::new(), (&mut wanted[..]).into()).unwrap();
        assert_ranks(&x, RankOptions::new(), &wanted);

        // The reference is too slow for every option. A lane with gaps is sorted rather than counted.
        let doubled: Vec<_> = x.iter().flat_map(|&value| [value; 2]).collect();
        let spaced = View::with_strides(&doubled, &[x.len()], &[2], 0).unwrap();
        for options in every_option() {
            let (out, scratch) = ((&mut wanted[..]).into(), &mut vec![0; x.len()]);
            kernlet::rank(Backend::SCALAR, spaced, 0, options, out, scratch).unwrap();
            for backend in Backend::available().map(Some) {
                let found = ranked(backend, &Tensor::new(&[x.len()], &x), 0, options);
                assert_same_values(&found.data, &wanted, backend);
            }
        }
    }
}

/// An outlier leaves the sorting network only the high bits of the other keys, which are all alike.
#[test]
fn clusters_beside_an_outlier() {
    for len in [64, 200, 1000, 2048] {
        for clusters in [1, 3, 40] {
            let mut x: Vec<_> =
                (0..len).map(|at| at % clusters * (1 << 20) + at * 7919 % 1009 % len).collect();
            x[len as usize / 3] = i32::MIN;
            check_long_lane(&x);
        }
    }
}

#[test]
fn shares_of_short_groups_of_ties() {
    // Value `v` comes `1 + v % 3` times, so six places hold three values.
    let sorted = (0..150).flat_map(|value| [value].repeat(1 + value as usize % 3));
    let x: Vec<i32> = sorted.rev().collect();
    let rank = |value: i32| (value / 3 * 6) as f32 + [1.0, 2.5, 5.0][value as usize % 3];
    let shares: Vec<_> = x.iter().map(|&value| rank(value) / 300.0).collect();
    assert_ranks(&x, RankOptions::new().pct(true), &shares);
}

/// Firmware sizes its static arrays by these.
#[test]
fn fast_scratch_holds_a_second_lane_and_the_histograms() {
    let lens = [0, 63, 64, 2047, 2048, usize::MAX];
    assert_eq!(lens.map(rank_fast_scratch_len), [0, 63, 384, 4350, 6144, usize::MAX]);
}

#[test]
fn long_lanes() {
    long_lanes_of::<f32>();
    long_lanes_of::<f64>();
    long_lanes_of::<i16>();
    long_lanes_of::<i64>();
}
