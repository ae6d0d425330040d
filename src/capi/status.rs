//! The status codes. Their values are permanent, so new ones go at the end.

use core::ffi::CStr;

use crate::Error;

macro_rules! statuses {
    ($($name:ident = $value:literal: $text:literal,)*) => {
        /// `Status::TooShort` is C's `KL_ERR_TOO_SHORT`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Status {
            $($name = $value,)*
        }

        #[cfg(test)]
        pub const ALL: &[Status] = &[$(Status::$name),*];

        pub fn text(status: i32) -> &'static CStr {
            match status {
                0 => c"ok",
                $($value => $text,)*
                _ => c"unknown status",
            }
        }
    };
}

statuses! {
    Null = 1: c"a required pointer is NULL",
    Misaligned = 2: c"a pointer is not aligned for its type",
    BadEnum = 3: c"an enum or flag has a value that this call does not take",
    Overlap = 4: c"memory that the call writes overlaps another argument",
    BadGraph = 5: c"the kl_graph was not filled by a successful call, or has been altered",
    UnexpectedArg = 6: c"winning edges go only with min and max",
    TooManyAxes = 7: c"more than 8 axes",
    SizeOverflow = 8: c"a size overflows the address space",
    BeforeBuffer = 9: c"negative strides reach before the start of the buffer",
    OverlappingElements = 10: c"elements of a mutable view could coincide",
    TooShort = 11: c"a buffer, the storage or the scratch is too short",
    WrongLength = 12: c"an array has the wrong length",
    WrongNdim = 13: c"a view has the wrong number of axes",
    WrongShape = 14: c"an axis has the wrong length",
    Broadcast = 15: c"the shapes do not broadcast",
    AxisOutOfRange = 16: c"there is no such axis",
    BadRange = 17: c"a range runs backwards or past the end",
    IndexOutOfRange = 18: c"an index is out of range",
    BadIndptr = 19: c"indptr must rise from 0 to the count that it divides",
    RepeatedEdgeId = 20: c"an edge id is repeated",
    TooLarge = 21: c"a count is too large for 32-bit indices",
    PartialGraph = 22: c"needs a whole graph, not a range of its rows",
    BadInterval = 23: c"low must be below high, by a finite difference",
    OutOfDomain = 24: c"a number is outside the range that the call allows",
    Unseeded = 25: c"the generator was never seeded",
}

impl From<Error> for Status {
    #[inline]
    fn from(error: Error) -> Self {
        match error {
            Error::TooManyAxes { .. } => Self::TooManyAxes,
            Error::SizeOverflow => Self::SizeOverflow,
            Error::BeforeBuffer { .. } => Self::BeforeBuffer,
            Error::OverlappingElements { .. } => Self::OverlappingElements,
            Error::TooShort { .. } => Self::TooShort,
            Error::WrongLength { .. } => Self::WrongLength,
            Error::WrongNdim { .. } => Self::WrongNdim,
            Error::WrongShape { .. } => Self::WrongShape,
            Error::Broadcast { .. } => Self::Broadcast,
            Error::AxisOutOfRange { .. } => Self::AxisOutOfRange,
            Error::BadRange { .. } => Self::BadRange,
            Error::IndexOutOfRange { .. } => Self::IndexOutOfRange,
            Error::BadIndptr { .. } => Self::BadIndptr,
            Error::RepeatedEdgeId { .. } => Self::RepeatedEdgeId,
            Error::TooLarge { .. } => Self::TooLarge,
            Error::PartialGraph => Self::PartialGraph,
            Error::BadInterval => Self::BadInterval,
            Error::OutOfDomain { .. } => Self::OutOfDomain,
            Error::Unseeded => Self::Unseeded,
        }
    }
}
