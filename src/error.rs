//! The reasons for refusing a call.

use core::fmt;

/// Why a call was refused. Nothing but scratch has been written.
///
/// `operand` is the argument's name in the function's documentation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum Error {
    /// A view or a result would have `actual` axes, more than [`MAX_AXES`](crate::MAX_AXES).
    TooManyAxes { actual: usize },
    /// An element count or a distance between elements exceeds `isize::MAX`.
    SizeOverflow,
    /// Negative strides reach `reach` elements back from `offset`, past the start of the buffer.
    BeforeBuffer { offset: usize, reach: usize },
    /// Steps along `axis` of a mutable view could land on an element of its other axes.
    OverlappingElements { axis: usize },
    /// A slice must hold at least `needed` elements.
    TooShort { operand: &'static str, needed: usize, actual: usize },
    /// A slice must hold exactly `expected` elements.
    WrongLength { operand: &'static str, expected: usize, actual: usize },
    /// A view has the wrong number of axes. Where several would do, `expected` is the nearest.
    WrongNdim { operand: &'static str, expected: usize, actual: usize },
    /// One axis of a view has the wrong length.
    WrongShape { operand: &'static str, axis: usize, expected: usize, actual: usize },
    /// Two lengths that meet on `axis` of the result do not broadcast.
    Broadcast { axis: usize, lhs: usize, rhs: usize },
    /// A view of `ndim` axes has no such `axis`.
    AxisOutOfRange { axis: usize, ndim: usize },
    /// `start..end` runs backwards or past `len`.
    BadRange { start: usize, end: usize, len: usize },
    /// The `index` at `position` of an index array is not below `bound`.
    IndexOutOfRange { operand: &'static str, position: usize, index: usize, bound: usize },
    /// `indptr` must start at 0, never fall, and end at the count that it divides. At `position` it
    /// holds `actual`; `expected` is the nearest value that would do.
    BadIndptr { position: usize, expected: usize, actual: usize },
    /// The edge `id` at `position` has been used before.
    RepeatedEdgeId { position: usize, id: usize },
    /// A count is above its `limit`: a compiled model's own, or what 32-bit indices allow.
    TooLarge { operand: &'static str, limit: usize, actual: usize },
    /// The call needs every edge, but the graph is a part made by [`rows`](crate::Graph::rows).
    PartialGraph,
    /// `low` must be below `high`, and their difference finite.
    BadInterval,
    /// A number is not what `domain` says that it must be.
    OutOfDomain { operand: &'static str, domain: &'static str },
    /// A saved generator has an even increment, which no seeding gives.
    Unseeded,
    /// A compiled model has met a value that its numbers cannot hold.
    Range,
    /// A compiled model's stored example has given other results.
    SelfTest,
    /// New weights for a compiled model are damaged, or belong to another.
    BadWeights,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::TooManyAxes { actual } => write!(f, "{actual} axes, but a view has at most 8"),
            Self::SizeOverflow => f.write_str("the shape or strides overflow the address space"),
            Self::BeforeBuffer { offset, reach } => {
                write!(f, "negative strides reach {reach} elements back from offset {offset}")
            }
            Self::OverlappingElements { axis } => {
                write!(f, "elements of a mutable view could coincide along axis {axis}")
            }
            Self::TooShort { operand, needed, actual } => {
                write!(f, "{operand} holds {actual} elements, needs at least {needed}")
            }
            Self::WrongLength { operand, expected, actual } => {
                write!(f, "{operand} holds {actual} elements, expected {expected}")
            }
            Self::WrongNdim { operand, expected, actual } => {
                write!(f, "{operand} has {actual} axes, expected {expected}")
            }
            Self::WrongShape { operand, axis, expected, actual } => {
                write!(f, "axis {axis} of {operand} has length {actual}, expected {expected}")
            }
            Self::Broadcast { axis, lhs, rhs } => {
                write!(f, "lengths {lhs} and {rhs} do not broadcast on axis {axis} of the result")
            }
            Self::AxisOutOfRange { axis, ndim } => {
                write!(f, "there is no axis {axis} among {ndim} axes")
            }
            Self::BadRange { start, end, len } => {
                write!(f, "{start}..{end} is not a range within 0..{len}")
            }
            Self::IndexOutOfRange { operand, position, index, bound } => {
                write!(f, "{operand}[{position}] is {index}, must be below {bound}")
            }
            Self::BadIndptr { position, expected, actual } => write!(
                f,
                "indptr[{position}] is {actual} where {expected} would do: \
                 it must rise from 0 to the count that it divides"
            ),
            Self::RepeatedEdgeId { position, id } => {
                write!(f, "edge_id[{position}] repeats id {id}")
            }
            Self::TooLarge { operand, limit, actual } => {
                write!(f, "{operand} counts {actual}, above the limit of {limit}")
            }
            Self::PartialGraph => f.write_str("needs a whole graph, not a range of its rows"),
            Self::BadInterval => f.write_str("low must be below high, by a finite difference"),
            Self::OutOfDomain { operand, domain } => write!(f, "{operand} must be {domain}"),
            Self::Unseeded => f.write_str("the generator was never seeded: its increment is even"),
            Self::SelfTest => f.write_str("the model's stored example gave other results"),
            Self::BadWeights => f.write_str("the weights are damaged, or belong to another model"),
            Self::Range => {
                f.write_str("a value is NaN, or outside the range that the model can compute")
            }
        }
    }
}

impl core::error::Error for Error {}

/// Refuses a slice that does not hold exactly `expected` elements.
pub(crate) fn check_len(
    operand: &'static str,
    expected: usize,
    actual: usize,
) -> Result<(), Error> {
    if actual != expected {
        return Err(Error::WrongLength { operand, expected, actual });
    }
    Ok(())
}

/// Refuses a count that `u32` indices cannot address with one value left over for "none".
pub(crate) fn check_count(operand: &'static str, actual: usize) -> Result<(), Error> {
    let limit = u32::MAX as usize - 1;
    if actual > limit {
        return Err(Error::TooLarge { operand, limit, actual });
    }
    Ok(())
}

/// The first `needed` elements of the caller's storage or scratch, and the rest.
#[inline(always)]
pub(crate) fn split<'a, T>(
    operand: &'static str,
    needed: usize,
    buffer: &'a mut [T],
) -> Result<(&'a mut [T], &'a mut [T]), Error> {
    let actual = buffer.len();
    buffer.split_at_mut_checked(needed).ok_or(Error::TooShort { operand, needed, actual })
}

/// Refuses storage or scratch of fewer than `needed` elements.
pub(crate) fn check_room(operand: &'static str, needed: usize, actual: usize) -> Result<(), Error> {
    if actual < needed { Err(Error::TooShort { operand, needed, actual }) } else { Ok(()) }
}

pub(crate) fn check_domain(
    holds: bool,
    operand: &'static str,
    domain: &'static str,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::OutOfDomain { operand, domain }) }
}
