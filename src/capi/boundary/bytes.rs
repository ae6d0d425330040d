//! The matrices of the int8 calls. Their elements differ in size, so each is checked as a span of bytes.

use super::{RawRows, Refusal, Span, Status, Unit, named, slice};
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

/// # Safety
/// - `raw` is readable unless it is null or misaligned.
#[inline(never)]
unsafe fn span_of(raw: *const RawRows, unit: Unit, is_written: bool) -> Result<Span, Status> {
    // SAFETY: the pointer is followed once it has been checked.
    let (len, data) = unsafe { (RawRows::span(raw)?, (*raw).data) };
    Span::of_array(data.addr(), len, unit, is_written)
}

/// The bytes that a call writes, which nothing else may meet.
#[derive(Clone, Copy)]
pub struct WrittenBytes(Span);

impl WrittenBytes {
    /// The span of an output, whose rows may be borrowed once every input has been checked against it.
    ///
    /// # Safety
    /// - The C contract.
    #[inline(always)]
    pub unsafe fn written<E: Refusal, T>(raw: *const RawRows) -> Result<Self, E> {
        // SAFETY: the C contract lets the check read the descriptor.
        named("out", unsafe { span_of(raw, Unit::of::<T>(), true) }).map(Self)
    }

    #[inline(always)]
    fn admit<E: Refusal>(self, name: &'static str, input: Result<Span, Status>) -> Result<(), E> {
        named(
            name,
            input
                .and_then(|span| if span.clashes(&self.0) { Err(Status::Overlap) } else { Ok(()) }),
        )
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
        unsafe { self.admit(name, span_of(raw, Unit::of::<T>(), false)).map(|()| (*raw).borrow()) }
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
        self.admit(name, Span::of_array(data.addr(), len, Unit::of::<T>(), false))
            .map(|()| unsafe { slice(data, len) })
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
/// - The rows have a [`WrittenBytes`], against which every other argument has been checked.
#[inline(always)]
pub unsafe fn bytes_mut<'a>(raw: *const RawBytes) -> Quantized<RowsMut<'a, i8>> {
    // SAFETY: every other argument has been checked against these rows, and the descriptor with them.
    unsafe { rows_mut::<i8>(raw.cast()).quantized((*raw).scale, (*raw).zero_point) }
}
