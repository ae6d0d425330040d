//! rank, argsort and Spearman's correlation, with the least and with the fast scratch.

use kernlet::{Backend, Direction, NanRank, Number, RankMethod, RankOptions, reference};

use super::compare::{agree, assert_within, exact};
use super::{Element, Outcome, Palette, Real, Source, Tensor, in_one_of, shapes};

pub const METHODS: [RankMethod; 5] =
    [RankMethod::Average, RankMethod::Min, RankMethod::Max, RankMethod::First, RankMethod::Dense];
pub const NAN_RANKS: [NanRank; 3] = [NanRank::Keep, NanRank::Top, NanRank::Bottom];
pub const DIRECTIONS: [Direction; 2] = [Direction::Ascending, Direction::Descending];

pub fn options(source: &mut Source) -> RankOptions {
    let options = RankOptions::new().method(source.pick(&METHODS)).nan(source.pick(&NAN_RANKS));
    options.direction(source.pick(&DIRECTIONS)).pct(source.flag())
}

pub fn check(source: &mut Source) -> Outcome {
    in_one_of!(source, check_in: f32, f64, f32, i8, i16, i32, i64, u8, u16, u32, u64)
}

fn check_in<X: Element + Number>(source: &mut Source) -> Outcome {
    match source.below(8) {
        0..=2 => check_rank::<X, f32>(source),
        3 => check_rank::<X, f64>(source),
        4 | 5 => check_argsort::<X>(source),
        6 => check_spearman::<X, f32>(source),
        _ => check_spearman::<X, f64>(source),
    }
}

/// The least, the fast length, something between, or too little.
fn scratch_len(source: &mut Source, least: usize, lane_len: usize) -> usize {
    let spare = kernlet::rank_fast_scratch_len(lane_len) - lane_len;
    match source.below(16) {
        8 => least.saturating_sub(1),
        9 => least + source.below(spare + 1),
        0..=7 => least + spare,
        _ => least,
    }
}

pub struct Lanes<X> {
    pub x: Tensor<X>,
    pub axis: usize,
    pub scratch_len: usize,
}

impl<X: Element + Number> Lanes<X> {
    fn arbitrary(source: &mut Source) -> Self {
        let (mut shape, palette) = (shapes::shape(source, 8, 300), Palette::any(source));
        if shape.is_empty() && !source.one_in(4) {
            shape.push(source.between(1, 300));
        }
        let axis = source.below(shape.len().max(1)) + usize::from(source.one_in(32));
        let len = shape.get(axis).map_or(0, |&len| len);
        Self {
            x: Tensor::input(source, &shape, palette),
            axis,
            scratch_len: scratch_len(source, len, len),
        }
    }

    fn suits<T>(&self, out: &Tensor<T>) -> bool {
        let has_room = |&len: &usize| self.x.len() == 0 || len <= self.scratch_len;
        out.shape == self.x.shape && self.x.shape.get(self.axis).is_some_and(has_room)
    }

    /// The reference takes no scratch, so for too little the scalar backend gives the verdict.
    fn judge(&self, backend: Option<Backend>, is_valid: bool) -> Option<Backend> {
        backend.or((!is_valid).then_some(Backend::SCALAR))
    }

    pub fn check_rank<T: Real>(&self, options: RankOptions, out: Tensor<T>) -> Outcome {
        let (x, axis, is_valid) = (self.x.view(), self.axis, self.suits(&out));
        let run = |backend, out: &mut [Tensor<T>]| match self.judge(backend, is_valid) {
            Some(backend) => kernlet::rank(
                backend,
                x,
                axis,
                options,
                out[0].view_mut(),
                &mut vec![!0; self.scratch_len],
            ),
            None => reference::rank(x, axis, options, out[0].view_mut()),
        };
        agree((options, axis, self.x.layout(), self.scratch_len), is_valid, &[out], run, exact)
    }

    pub fn check_argsort(&self, direction: Direction, out: Tensor<u32>) -> Outcome {
        let (x, axis, is_valid) = (self.x.view(), self.axis, self.suits(&out));
        let run = |backend, out: &mut [Tensor<u32>]| match self.judge(backend, is_valid) {
            Some(backend) => kernlet::argsort(
                backend,
                x,
                axis,
                direction,
                out[0].view_mut(),
                &mut vec![!0; self.scratch_len],
            ),
            None => reference::argsort(x, axis, direction, out[0].view_mut()),
        };
        agree((direction, axis, self.x.layout(), self.scratch_len), is_valid, &[out], run, exact)
    }
}

fn check_rank<X: Element + Number, T: Real>(source: &mut Source) -> Outcome {
    let lanes = Lanes::<X>::arbitrary(source);
    lanes.check_rank::<T>(options(source), Tensor::output_around(source, &lanes.x.shape))
}

fn check_argsort<X: Element + Number>(source: &mut Source) -> Outcome {
    let lanes = Lanes::<X>::arbitrary(source);
    lanes.check_argsort(source.pick(&DIRECTIONS), Tensor::output_around(source, &lanes.x.shape))
}

/// The matrix, and the pair of its first and last channels.
fn check_spearman<X: Element + Number, T: Real>(source: &mut Source) -> Outcome {
    let (samples, channels, palette) =
        (shapes::length(source, 90), shapes::length(source, 4), Palette::any(source));
    let shape = shapes::around(source, &[samples, channels]);
    let (x, out) = (
        Tensor::<X>::input(source, &shape, palette),
        Tensor::<T>::output_around(source, &[channels; 2]),
    );
    let least =
        if let [samples, channels @ (1..)] = shape[..] { samples * (channels + 2) } else { 0 };
    let scratch_len = scratch_len(source, least, samples);
    let fits = matches!(shape[..], [_, channels] if out.shape == [channels; 2]);

    let mut expected = out.map(T::wide);
    assert_eq!(reference::spearman_matrix(x.view(), expected.view_mut()).is_ok(), fits);
    let is_valid = fits && scratch_len >= least;
    let expected = if is_valid { expected.map(T::of) } else { out.clone() };
    for backend in Backend::available() {
        let mut actual = out.clone();
        let verdict = kernlet::spearman_matrix(
            backend,
            x.view(),
            actual.view_mut(),
            &mut vec![!0; scratch_len],
        );
        assert_eq!(verdict.is_ok(), is_valid, "{verdict:?}");
        assert_within(&actual, &expected, &vec![4.0 * T::EPS; out.len()], (backend, x.layout()));
        if is_valid && out.len() > 0 {
            let [first, last] =
                [0, shape[1] - 1].map(|channel| x.view().select(1, channel).unwrap());
            let pair: T =
                kernlet::spearman(backend, first, last, &mut vec![!0; 2 * shape[0]]).unwrap();
            assert!(pair.same(actual.values()[shape[1] - 1]), "{backend}: {pair:?}");
        }
    }
    if is_valid { Outcome::of_work(x.len()) } else { Outcome::Refused }
}
