//! The matrices and arrays of the compact tier. Each is checked against what the call writes, so no
//! list of claims is kept.

use super::{RawGraph, Refusal, Status, Unit, slice};
use crate::Graph;
use crate::view::{Rows, RowsMut};

/// `kl_rows_f32`, or an array of any 32-bit elements.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RawRows {
    pub data: *const f32,
    pub rows: usize,
    pub width: usize,
    pub stride: usize,
}

/// `kl_rows_mut_f32`.
pub type RawRowsMut = RawRows;

impl RawRows {
    #[inline(always)]
    pub fn dense<T>(data: *const T, rows: usize, width: usize) -> Self {
        const { assert!(size_of::<T>() == size_of::<f32>()) };
        Self { data: data.cast(), rows, width, stride: width }
    }

    /// The elements from the first to the last, unless no matrix can be so described.
    ///
    /// # Safety
    /// - `raw` is readable unless it is null or misaligned.
    #[inline(always)]
    pub(super) unsafe fn span(raw: *const Self) -> Result<usize, Status> {
        if raw.is_null() || !raw.is_aligned() {
            return Err(if raw.is_null() { Status::Null } else { Status::Misaligned });
        }
        // SAFETY: the pointer has now been checked.
        match unsafe { *raw } {
            Self { rows: 0, .. } | Self { width: 0, .. } => Ok(0),
            Self { width, stride, .. } if stride < width => Err(Status::OverlappingElements),
            Self { rows, width, stride, .. } => {
                Ok((rows - 1).saturating_mul(stride).saturating_add(width))
            }
        }
    }

    /// Refuses rows that cannot exist, or that meet `written`. They may be other columns of its buffer,
    /// and if `is_shared` the same ones.
    ///
    /// # Safety
    /// - `raw` is readable unless it is null or misaligned.
    /// - `written` is `raw`, or has passed this check against itself.
    #[inline(never)]
    unsafe fn check(raw: *const Self, written: *const Self, is_shared: bool) -> Result<(), Status> {
        // SAFETY: `raw` is followed once it has been checked, and `written` is it or has been too.
        let (span, Self { data, rows, width, stride }, written) =
            unsafe { (Self::span(raw)?, *raw, &*written) };
        Unit::of::<f32>().check(data.addr(), span)?;
        if span == 0 || written.rows == 0 || written.width == 0 {
            return Ok(());
        }
        // In elements, and wrapping, so that one comparison tells whether a start lies in a span.
        let ahead = data.addr().wrapping_sub(written.data.addr()) / 4;
        let behind = written.data.addr().wrapping_sub(data.addr()) / 4;
        let (gap, earlier, later) = match () {
            () if ahead < (written.rows - 1) * written.stride + written.width => {
                (ahead, written.width, width)
            }
            () if behind < span => (behind, width, written.width),
            () => return Ok(()),
        };
        let column = gap.checked_rem(stride).unwrap_or(0);
        let is_same = is_shared && gap == 0 && rows == written.rows && earlier == later;
        let is_beside = column >= earlier && later <= stride - column;
        if stride == written.stride && (is_same || is_beside) {
            Ok(())
        } else {
            Err(Status::Overlap)
        }
    }

    /// # Safety
    /// - The C contract, and the rows have passed their check.
    #[inline(always)]
    pub(super) unsafe fn borrow<'a, T>(self) -> Rows<'a, T> {
        // SAFETY: the check leaves only the C contract.
        unsafe { Rows::from_raw(self.data.cast(), [self.rows, self.width], self.stride) }
    }
}

#[inline(always)]
pub(super) fn named<E: Refusal, T>(name: &'static str, outcome: Result<T, Status>) -> Result<T, E> {
    outcome.map_err(|status| E::from(status).renamed("", name))
}

/// What a compact call writes, checked. Its methods check the other arguments against it.
pub struct Written<'a>(&'a RawRows);

impl<'a> Written<'a> {
    /// # Safety
    /// - The C contract.
    #[inline(always)]
    pub unsafe fn new<E: Refusal>(name: &'static str, raw: *const RawRows) -> Result<Self, E> {
        // SAFETY: the pointer is followed once it has passed its check.
        unsafe { named(name, RawRows::check(raw, raw, true)).map(|()| Self(&*raw)) }
    }

    #[inline(always)]
    pub fn shape(&self) -> [usize; 2] {
        [self.0.rows, self.0.width]
    }

    /// # Safety
    /// - Every other argument has been checked against this one.
    #[inline(always)]
    pub unsafe fn rows(self) -> RowsMut<'a, f32> {
        // SAFETY: the rows have passed their check, and nothing else meets them.
        unsafe { RowsMut::from_raw(self.0.borrow()) }
    }

    /// # Safety
    /// - The C contract.
    #[inline(always)]
    pub unsafe fn input<E: Refusal>(
        &self,
        name: &'static str,
        raw: *const RawRows,
    ) -> Result<Rows<'a, f32>, E> {
        // SAFETY: the rows are borrowed once they have passed their check.
        unsafe { named(name, RawRows::check(raw, self.0, false)).map(|()| (*raw).borrow()) }
    }

    /// An input that may be the written rows themselves, and is then `None`.
    ///
    /// # Safety
    /// - The C contract.
    #[inline(always)]
    pub unsafe fn input_or_same<E: Refusal>(
        &self,
        name: &'static str,
        raw: *const RawRows,
    ) -> Result<Option<Rows<'a, f32>>, E> {
        // SAFETY: the descriptor is read, and the rows are borrowed, once they have passed their check.
        unsafe {
            named::<E, _>(name, RawRows::check(raw, self.0, true))?;
            let is_same = (*raw).data == self.0.data && [(*raw).rows, (*raw).width] == self.shape();
            Ok((!is_same).then(|| (*raw).borrow()))
        }
    }

    /// # Safety
    /// - The C contract.
    #[inline(always)]
    pub unsafe fn array<E: Refusal, T>(
        &self,
        name: &'static str,
        data: *const T,
        [rows, width]: [usize; 2],
    ) -> Result<&'a [T], E> {
        const { assert!(size_of::<T>() == size_of::<f32>()) };
        named::<E, _>(name, check_array(data.cast(), rows, width, self.0))?;
        // SAFETY: the array has passed its check. Having no gaps, it is beside nothing that it meets.
        Ok(unsafe { slice(data, rows * width) })
    }

    /// # Safety
    /// - The C contract.
    #[inline(always)]
    pub unsafe fn graph<E: Refusal>(&self, raw: *const RawGraph) -> Result<Graph<'a>, E> {
        let check = |first: *const u32, len| check_array(first.cast(), 1, len, self.0);
        // SAFETY: each array is checked before it is borrowed.
        named("graph", unsafe { RawGraph::open(raw, check) })
    }
}

/// `written` has passed its check.
#[inline(never)]
fn check_array(
    data: *const f32,
    rows: usize,
    width: usize,
    written: &RawRows,
) -> Result<(), Status> {
    // SAFETY: both descriptors are readable.
    unsafe { RawRows::check(&RawRows::dense(data, rows, width), written, false) }
}
