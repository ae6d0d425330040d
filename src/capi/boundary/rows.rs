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

    /// Refuses rows that cannot exist, or that meet `written`, which has passed this check against
    /// itself. They may be other columns of its buffer, and if `is_shared` the same ones.
    #[inline(never)]
    fn check(&self, written: &Self, is_shared: bool) -> Result<(), Status> {
        let Self { data, rows, width, stride } = *self;
        if rows == 0 || width == 0 {
            return Ok(());
        }
        if stride < width {
            return Err(Status::OverlappingElements);
        }
        let span = (rows - 1).saturating_mul(stride).saturating_add(width);
        Unit::of::<f32>().check(data.addr(), span)?;
        if written.rows == 0 || written.width == 0 {
            return Ok(());
        }
        // In elements, and wrapping, so that one comparison tells whether a start lies in a span.
        let ahead = data.addr().wrapping_sub(written.data.addr()) / 4;
        let behind = written.data.addr().wrapping_sub(data.addr()) / 4;
        let (gap, earlier, later) = match () {
            () if ahead < (written.rows - 1) * written.stride + written.width => {
                (ahead, written, self)
            }
            () if behind < span => (behind, self, written),
            () => return Ok(()),
        };
        let column = gap.checked_rem(stride).unwrap_or(0);
        let is_same = is_shared && gap == 0 && rows == written.rows && width == written.width;
        let is_beside = column >= earlier.width && later.width <= stride - column;
        if stride == written.stride && (is_same || is_beside) {
            Ok(())
        } else {
            Err(Status::Overlap)
        }
    }

    #[inline(always)]
    fn admit<E: Refusal>(
        &self,
        name: &'static str,
        written: &Self,
        is_shared: bool,
    ) -> Result<(), E> {
        self.check(written, is_shared).map_err(|status| E::from(status).renamed("", name))
    }
}

/// What a compact call writes, checked. Its methods check the other arguments against it.
pub struct Written<'a>(&'a RawRows);

impl<'a> Written<'a> {
    #[inline(always)]
    pub fn new<E: Refusal>(name: &'static str, raw: &'a RawRows) -> Result<Self, E> {
        raw.admit::<E>(name, raw, true)?;
        Ok(Self(raw))
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.rows
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        self.0.width
    }

    /// # Safety
    /// - The C contract.
    /// - Every other argument has been checked against this one.
    #[inline(always)]
    pub unsafe fn rows(self) -> RowsMut<'a, f32> {
        // SAFETY: the rows have passed their check, and nothing else meets them.
        unsafe {
            RowsMut::from_raw(Rows::from_raw(
                self.0.data,
                [self.0.rows, self.0.width],
                self.0.stride,
            ))
        }
    }

    /// # Safety
    /// - The C contract.
    #[inline(always)]
    pub unsafe fn input<E: Refusal>(
        &self,
        name: &'static str,
        raw: &RawRows,
    ) -> Result<Rows<'a, f32>, E> {
        raw.admit::<E>(name, self.0, false)?;
        // SAFETY: the rows have passed their check.
        Ok(unsafe { Rows::from_raw(raw.data, [raw.rows, raw.width], raw.stride) })
    }

    /// An input that may be the written rows themselves, and is then `None`.
    ///
    /// # Safety
    /// - The C contract.
    #[inline(always)]
    pub unsafe fn input_or_same<E: Refusal>(
        &self,
        name: &'static str,
        raw: &RawRows,
    ) -> Result<Option<Rows<'a, f32>>, E> {
        raw.admit::<E>(name, self.0, true)?;
        let is_same =
            raw.data == self.0.data && [raw.rows, raw.width] == [self.0.rows, self.0.width];
        // SAFETY: the rows have passed their check.
        Ok((!is_same)
            .then(|| unsafe { Rows::from_raw(raw.data, [raw.rows, raw.width], raw.stride) }))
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
        RawRows::dense(data, rows, width).admit::<E>(name, self.0, false)?;
        // SAFETY: the array has passed its check. Having no gaps, it is beside nothing that it meets.
        Ok(unsafe { slice(data, rows * width) })
    }

    /// # Safety
    /// - The C contract.
    #[inline(always)]
    pub unsafe fn graph<E: Refusal>(&self, raw: *const RawGraph) -> Result<Graph<'a>, E> {
        // SAFETY: each array is checked before it is borrowed.
        unsafe {
            RawGraph::open(raw, |first, len| RawRows::dense(first, 1, len).check(self.0, false))
        }
        .map_err(|status| E::from(status).renamed("", "graph"))
    }
}
