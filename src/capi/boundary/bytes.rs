//! The matrices of the int8 calls. Their elements differ in size, so each is checked as a span of bytes.

use super::{RawRows, Refusal, Status, Unit, named, slice};
use crate::view::{Quantized, Rows, RowsMut};

/// `kl_rows_i8` and `kl_rows_mut_i8`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RawBytes {
    pub rows: RawRows,
    pub scale: f32,
    pub zero_point: i32,
}

/// The same, to be written.
pub type RawBytesMut = RawBytes;
/// `kl_rows_i32`.
pub type RawSums = RawRows;
/// `kl_rows_mut_i32`.
pub type RawSumsMut = RawRows;

/// The bytes that a call writes, which nothing else may meet.
#[derive(Clone, Copy, Default)]
pub struct WrittenBytes {
    start: usize,
    len: usize,
}

impl WrittenBytes {
    /// # Safety
    /// - `raw` is readable unless it is null or misaligned.
    #[inline(never)]
    unsafe fn of_rows(
        self,
        raw: *const RawRows,
        unit: Unit,
        found: &mut Self,
    ) -> Result<(), Status> {
        if raw.is_null() || !raw.is_aligned() {
            return Err(if raw.is_null() { Status::Null } else { Status::Misaligned });
        }
        // SAFETY: the pointer has now been checked.
        let RawRows { data, rows, width, stride } = unsafe { *raw };
        if rows == 0 || width == 0 {
            return Ok(());
        }
        if stride < width {
            return Err(Status::OverlappingElements);
        }
        *found = self.of_array(
            data.addr(),
            (rows - 1).saturating_mul(stride).saturating_add(width),
            unit,
        )?;
        Ok(())
    }

    #[inline(always)]
    fn of_array(self, start: usize, len: usize, unit: Unit) -> Result<Self, Status> {
        unit.check(start, len)?;
        let len = len * usize::from(unit.size);
        let meets =
            start.wrapping_sub(self.start) < self.len || self.start.wrapping_sub(start) < len;
        if meets && len > 0 && self.len > 0 {
            Err(Status::Overlap)
        } else {
            Ok(Self { start, len })
        }
    }

    /// The span of an output, whose rows may be borrowed once every input has been checked against it.
    ///
    /// # Safety
    /// - The C contract.
    #[inline(always)]
    pub unsafe fn written<E: Refusal, T>(raw: *const RawRows) -> Result<Self, E> {
        let mut span = Self::default();
        // SAFETY: the contracts are one.
        named("out", unsafe { span.of_rows(raw, Unit::of::<T>(), &mut span) }).map(|()| span)
    }

    /// # Safety
    /// - The C contract.
    #[inline(always)]
    pub unsafe fn rows<'a, E: Refusal, T>(
        self,
        name: &'static str,
        raw: *const RawRows,
    ) -> Result<Rows<'a, T>, E> {
        // SAFETY: the rows are borrowed once they have passed their check.
        unsafe {
            named(name, self.of_rows(raw, Unit::of::<T>(), &mut Self::default()))
                .map(|()| (*raw).borrow())
        }
    }

    /// # Safety
    /// - The C contract.
    #[inline(always)]
    pub unsafe fn bytes<'a, E: Refusal>(
        self,
        name: &'static str,
        raw: *const RawBytes,
    ) -> Result<Quantized<Rows<'a, i8>>, E> {
        // SAFETY: the check of the rows is one of the pointer too.
        unsafe {
            Ok(self.rows::<E, i8>(name, raw.cast())?.quantized((*raw).scale, (*raw).zero_point))
        }
    }

    /// # Safety
    /// - The C contract.
    #[inline(always)]
    pub unsafe fn array<'a, E: Refusal, T>(
        self,
        name: &'static str,
        data: *const T,
        len: usize,
    ) -> Result<&'a [T], E> {
        // SAFETY: the array is borrowed once it has passed its check.
        named(name, self.of_array(data.addr(), len, Unit::of::<T>()))
            .map(|_| unsafe { slice(data, len) })
    }
}

/// # Safety
/// - The rows have a [`WrittenBytes`], against which every other argument has been checked.
#[inline(always)]
pub unsafe fn rows_mut<'a, T>(raw: *const RawRows) -> RowsMut<'a, T> {
    // SAFETY: nothing else meets them.
    unsafe { RowsMut::from_raw((*raw).borrow()) }
}

/// # Safety
/// - As for [`rows_mut`].
#[inline(always)]
pub unsafe fn bytes_mut<'a>(raw: *const RawBytes) -> Quantized<RowsMut<'a, i8>> {
    // SAFETY: the contracts are one.
    unsafe { rows_mut::<i8>(raw.cast()).quantized((*raw).scale, (*raw).zero_point) }
}
