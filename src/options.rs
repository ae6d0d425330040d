//! Options that the operators and their kernels both read.

use crate::element::Real;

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

/// The label of a row that [`cross_entropy`](crate::cross_entropy) leaves out.
pub const NO_LABEL: u32 = u32::MAX;

/// A function for [`activate`](crate::activate). Each passes NaN on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Activation<T> {
    /// `max(x, 0)`.
    Relu,
    /// `x` above 0, and otherwise `x` times this slope, which must be finite and at least 0.
    LeakyRelu(T),
    /// `x` above 0, and otherwise `exp(x) − 1` times this α, which must be finite and at least 0.
    Elu(T),
    /// `1 / (1 + exp(−x))`.
    Sigmoid,
    /// The hyperbolic tangent.
    Tanh,
}

/// The options of [`adam_step`](crate::adam_step), as in PyTorch's `Adam`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Adam<T> {
    pub(crate) learning_rate: T,
    pub(crate) betas: [T; 2],
    pub(crate) epsilon: T,
    pub(crate) weight_decay: T,
}

impl<T> Adam<T> {
    /// Below the first, the running mean of a gradient becomes 0, and below the second its running
    /// square. Left to decay, they would settle among the subnormals, which many CPUs compute slowly.
    /// The first leaves room for the factors that it meets. Without an epsilon, no value is too small
    /// to matter.
    pub(crate) fn floors(&self) -> [T; 2]
    where
        T: Real,
    {
        if self.epsilon == T::ZERO {
            [T::ZERO; 2]
        } else {
            [T::LEAST_NORMAL / T::EPSILON, T::LEAST_NORMAL]
        }
    }

    /// The learning rate and epsilon that stand for both bias corrections at `step`.
    pub(crate) fn corrected(&self, step: u32) -> (T, T)
    where
        T: Real,
    {
        let correction = |beta: T| {
            let (mut power, mut square, mut left) = (T::ONE, beta, step);
            while left != 0 {
                power = if left & 1 == 1 { power * square } else { power };
                (square, left) = (square * square, left >> 1);
            }
            T::ONE - power
        };
        let root = correction(self.betas[1]).sqrt();
        (self.learning_rate * root / correction(self.betas[0]), self.epsilon * root)
    }
}
