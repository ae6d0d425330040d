//! Why a call was refused: a status, whose values are permanent, and for those who ask the detail.

use core::ffi::CStr;

use crate::{Error, MAX_AXES};

macro_rules! statuses {
    ($($name:ident = $value:literal: $text:literal,)*) => {
        /// `Status::TooShort` is C's `KL_ERR_TOO_SHORT`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(i32)]
        pub enum Status {
            $($name = $value,)*
        }

        pub fn status_text(status: i32) -> &'static CStr {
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
    TooLarge = 21: c"a count is past its limit",
    PartialGraph = 22: c"needs a whole graph, not a range of its rows",
    BadInterval = 23: c"low must be below high, by a finite difference",
    OutOfDomain = 24: c"a number is outside the range that the call allows",
    Unseeded = 25: c"the generator was never seeded",
    Range = 26: c"a value is NaN, or outside the range that the model can compute",
    SelfTest = 27: c"the model's stored example gave other results",
    BadWeights = 28: c"the weights are damaged, or belong to another model",
}

/// What a C function is compiled to return. With a [`Status`], the code for all detail falls away.
pub trait Refusal: From<Detail> + From<Error> + From<Status> {
    const IS_DETAILED: bool;

    /// Gives the argument another name, if it has that one. `""` is none.
    fn renamed(self, old: &'static str, new: &'static str) -> Self;
}

impl Refusal for Status {
    const IS_DETAILED: bool = false;

    #[inline(always)]
    fn renamed(self, _: &'static str, _: &'static str) -> Self {
        self
    }
}

impl Refusal for Detail {
    const IS_DETAILED: bool = true;

    fn renamed(self, old: &'static str, new: &'static str) -> Self {
        if self.argument.bytes().eq(old.bytes()) { Self { argument: new, ..self } } else { self }
    }
}

pub struct Detail {
    pub status: Status,
    pub argument: &'static str,
    /// The axis or position, what was expected there, and what was found.
    pub values: [usize; 3],
}

impl Detail {
    #[inline(always)]
    fn of(error: Error) -> Self {
        use {Error as E, Status as S};
        let (status, argument, values) = match error {
            E::TooManyAxes { actual } => (S::TooManyAxes, "", [0, MAX_AXES, actual]),
            E::SizeOverflow => (S::SizeOverflow, "", [0; 3]),
            E::BeforeBuffer { offset, reach } => (S::BeforeBuffer, "", [0, reach, offset]),
            E::OverlappingElements { axis } => (S::OverlappingElements, "", [axis, 0, 0]),
            E::TooShort { operand, needed, actual } => (S::TooShort, operand, [0, needed, actual]),
            E::WrongLength { operand: name, expected: n, actual } => {
                (S::WrongLength, name, [0, n, actual])
            }
            E::WrongNdim { operand: name, expected: n, actual } => {
                (S::WrongNdim, name, [0, n, actual])
            }
            E::WrongShape { operand, axis, expected, actual } => {
                (S::WrongShape, operand, [axis, expected, actual])
            }
            E::Broadcast { axis, lhs, rhs } => (S::Broadcast, "", [axis, rhs, lhs]),
            E::AxisOutOfRange { axis, ndim } => (S::AxisOutOfRange, "axis", [0, ndim, axis]),
            E::BadRange { start, end, len } => (S::BadRange, "end", [start, len, end]),
            E::IndexOutOfRange { operand, position, index, bound } => {
                (S::IndexOutOfRange, operand, [position, bound, index])
            }
            E::BadIndptr { position, expected, actual } => {
                (S::BadIndptr, "indptr", [position, expected, actual])
            }
            E::RepeatedEdgeId { position, id } => (S::RepeatedEdgeId, "edge_id", [position, 0, id]),
            E::TooLarge { operand, limit, actual } => (S::TooLarge, operand, [0, limit, actual]),
            E::PartialGraph => (S::PartialGraph, "graph", [0; 3]),
            E::BadInterval => (S::BadInterval, "high", [0; 3]),
            E::OutOfDomain { operand, .. } => (S::OutOfDomain, operand, [0; 3]),
            E::Unseeded => (S::Unseeded, "rng", [0; 3]),
            E::Range => (S::Range, "", [0; 3]),
            E::SelfTest => (S::SelfTest, "", [0; 3]),
            E::BadWeights => (S::BadWeights, "", [0; 3]),
        };
        Self { status, argument, values }
    }
}

macro_rules! conversions {
    ($($(#[$inline:meta])? $from:ident => $to:ident: $convert:expr;)*) => {$(
        impl From<$from> for $to {
            $(#[$inline])?
            fn from(value: $from) -> Self {
                $convert(value)
            }
        }
    )*};
}

conversions! {
    #[inline(always)] Detail => Status: |detail: Detail| detail.status;
    #[inline] Error => Status: |error| Detail::of(error).status;
    #[inline(never)] Error => Detail: Detail::of;
    Status => Detail: |status| Detail { status, argument: "", values: [0; 3] };
}

/// `kl_detail`.
#[repr(C)]
pub struct RawDetail {
    pub status: i32,
    pub argument: [u8; 28],
    pub axis: usize,
    pub expected: usize,
    pub actual: usize,
}

impl RawDetail {
    /// Makes `call`, and then, with all its borrows ended, describes any refusal at `to`.
    ///
    /// # Safety
    /// - `to` is NULL, misaligned or writable.
    #[inline(always)]
    pub unsafe fn report(to: *mut Self, call: impl FnOnce() -> Result<(), Detail>) -> i32 {
        if !to.is_aligned() {
            return Status::Misaligned as i32;
        }
        let Err(detail) = call() else { return 0 };
        if !to.is_null() {
            // SAFETY: it is aligned and not NULL, so it is writable.
            unsafe { to.write(Self::new(&detail)) };
        }
        detail.status as i32
    }

    #[inline(never)]
    fn new(&Detail { status, argument: name, values: [axis, expected, actual] }: &Detail) -> Self {
        // Rust describes what C can name.
        let name =
            if name.bytes().eq("the activation's parameter".bytes()) { "parameter" } else { name };
        let mut argument = [0; 28];
        argument[..27].iter_mut().zip(name.bytes()).for_each(|(slot, byte)| *slot = byte);
        Self { status: status as i32, argument, axis, expected, actual }
    }
}
