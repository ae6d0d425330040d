//! Reductions, and their shapes along an axis.

use crate::error::check_count;
use crate::view::Layout;
use crate::{Error, Shape};

/// How a node combines its messages. A node without in-edges gets 0 from each of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reduce {
    /// Their sum.
    Sum,
    /// Their sum divided by their number.
    Mean,
    /// The least, or NaN if any is NaN.
    Min,
    /// The greatest, or NaN if any is NaN.
    Max,
}

/// The reducers that have a winning edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extremum {
    /// As [`Reduce::Min`].
    Min,
    /// As [`Reduce::Max`].
    Max,
}

impl From<Extremum> for Reduce {
    fn from(extremum: Extremum) -> Self {
        match extremum {
            Extremum::Min => Self::Min,
            Extremum::Max => Self::Max,
        }
    }
}

impl Reduce {
    pub(crate) fn sums(self) -> bool {
        matches!(self, Self::Sum | Self::Mean)
    }
}

pub fn output_shape(x: &Layout, axis: usize) -> Result<Shape, Error> {
    x.axis(axis).map(|_| x.without_axis(axis).0)
}

/// Returns the length of a lane.
#[inline(never)]
pub fn check(x: &Layout, axis: usize, out: &Layout) -> Result<usize, Error> {
    out.check_shape("out", &output_shape(x, axis)?)?;
    Ok(x.axis(axis)?.0)
}

pub fn check_argmax(x: &Layout, axis: usize, out: &Layout) -> Result<usize, Error> {
    let len = check(x, axis, out)?;
    check_count("x", if out.is_empty() { 0 } else { len })?;
    Ok(len)
}
