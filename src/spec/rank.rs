//! The options, shapes and least scratch of ranks and correlations.

use crate::Error;
use crate::error::{check_count, check_room};
use crate::view::Layout;

/// How [`rank`](crate::rank) ranks equal values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RankMethod {
    /// The mean of their positions.
    #[default]
    Average,
    /// The lowest of their positions.
    Min,
    /// The highest of their positions.
    Max,
    /// In index order, whatever the direction.
    First,
    /// As `Min`, but the next group ranks just one higher.
    Dense,
}

/// How [`rank`](crate::rank) ranks NaN.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum NanRank {
    /// As NaN, and without counting it.
    #[default]
    Keep,
    /// As one tie group before all values, whatever the direction.
    Top,
    /// As one tie group after all values, whatever the direction.
    Bottom,
}

/// Which values a sort puts first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// The least.
    #[default]
    Ascending,
    /// The greatest.
    Descending,
}

/// The options of [`rank`](crate::rank). The defaults are those of pandas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RankOptions {
    pub(crate) method: RankMethod,
    pub(crate) nan: NanRank,
    pub(crate) direction: Direction,
    pub(crate) pct: bool,
}

impl RankOptions {
    /// Average ranks, ascending, with NaN kept.
    pub const fn new() -> Self {
        Self {
            method: RankMethod::Average,
            nan: NanRank::Keep,
            direction: Direction::Ascending,
            pct: false,
        }
    }

    /// Sets pandas' `method`.
    #[must_use]
    pub const fn method(self, method: RankMethod) -> Self {
        Self { method, ..self }
    }

    /// Sets pandas' `na_option`.
    #[must_use]
    pub const fn nan(self, nan: NanRank) -> Self {
        Self { nan, ..self }
    }

    /// Sets pandas' `ascending`.
    #[must_use]
    pub const fn direction(self, direction: Direction) -> Self {
        Self { direction, ..self }
    }

    /// Sets pandas' `pct`: divide by the count of ranked values, or for dense ranks of tie groups.
    #[must_use]
    pub const fn pct(self, pct: bool) -> Self {
        Self { pct, ..self }
    }
}

/// The least scratch for a [`rank`](crate::rank) or [`argsort`](crate::argsort) of lanes of
/// `lane_len`.
pub const fn rank_scratch_len(lane_len: usize) -> usize {
    lane_len
}

/// The least scratch for a [`spearman`](crate::spearman) of series of `len`. It is faster with
/// [`rank_fast_scratch_len`](crate::rank_fast_scratch_len) more.
pub const fn spearman_scratch_len(len: usize) -> usize {
    len.saturating_mul(2)
}

/// The least scratch for a [`spearman_matrix`](crate::spearman_matrix). It is faster with
/// [`rank_fast_scratch_len`](crate::rank_fast_scratch_len) more.
pub const fn spearman_matrix_scratch_len(samples: usize, channels: usize) -> usize {
    samples.saturating_mul(channels.saturating_add(2))
}

pub fn check_lanes(x: &Layout, axis: usize, out: &Layout, scratch_len: usize) -> Result<(), Error> {
    let (len, _) = x.axis(axis)?;
    out.check_shape("out", x.shape())?;
    let len = if x.is_empty() { 0 } else { len };
    check_count("x", len)?;
    check_room("scratch", rank_scratch_len(len), scratch_len)
}

pub fn check_series(x: &Layout, y: &Layout, scratch_len: usize) -> Result<(), Error> {
    let [len] = x.lens("x")?;
    y.check_vector("y", len)?;
    check_count("x", len)?;
    check_room("scratch", spearman_scratch_len(len), scratch_len)
}

pub fn check_channels(x: &Layout, out: &Layout, scratch_len: usize) -> Result<(), Error> {
    let [samples, channels] = x.lens("x")?;
    out.check_shape("out", &[channels, channels])?;
    let samples = if x.is_empty() { 0 } else { samples };
    check_count("x", samples)?;
    check_room("scratch", spearman_matrix_scratch_len(samples, channels), scratch_len)
}
