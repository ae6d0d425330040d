//! Options that the operators and their kernels both read.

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
