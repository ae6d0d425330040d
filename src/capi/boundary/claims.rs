//! Which bytes a call will read and write, and the checks on a bare pointer.

use super::Status;
use crate::hints::rarely;

/// The bytes of one argument.
#[derive(Clone, Copy)]
pub struct Span {
    start: usize,
    end: usize,
    is_written: bool,
}

/// The spans of the arguments so far.
pub type Claims = heapless::VecView<Span>;

/// The size and alignment of a type, so that the checks need not be generic.
#[derive(Clone, Copy)]
pub struct Unit {
    pub size: u8,
    align: u8,
}

impl Unit {
    pub const fn of<T>() -> Self {
        const { assert!(size_of::<T>() <= u8::MAX as usize) };
        Self { size: size_of::<T>() as u8, align: align_of::<T>() as u8 }
    }

    /// Refuses what cannot be an array of `len` units. With none, any address will do.
    #[inline]
    pub fn check(self, address: usize, len: usize) -> Result<(), Status> {
        if len == 0 {
            return Ok(());
        }
        if address == 0 {
            return refused(Status::Null);
        }
        if address & usize::from(self.align - 1) != 0 {
            return refused(Status::Misaligned);
        }
        match len.checked_mul(self.size.into()) {
            Some(bytes) if bytes <= (isize::MAX as usize).min(usize::MAX - address) => Ok(()),
            _ => refused(Status::SizeOverflow),
        }
    }
}

/// Keeps a refusal out of the way of the calls that pass.
#[inline(always)]
fn refused(status: Status) -> Result<(), Status> {
    rarely();
    Err(status)
}

/// Adds `bytes` bytes from `start` on, unless they meet a span and either of the two is written.
#[inline(always)]
pub fn claim_bytes(
    claims: &mut Claims,
    start: usize,
    bytes: usize,
    is_written: bool,
) -> Result<(), Status> {
    if bytes == 0 {
        return Ok(());
    }
    let end = start + bytes;
    if claims
        .iter()
        .any(|other| start < other.end && other.start < end && (is_written || other.is_written))
    {
        return Err(Status::Overlap);
    }
    let pushed = claims.push(Span { start, end, is_written });
    debug_assert!(pushed.is_ok(), "`borrow!` makes room for every span");
    pushed.map_err(|_| Status::Overlap)
}

/// Checks an array and adds all of it. The pair fits one register.
#[inline(never)]
pub fn claim_array(
    claims: &mut Claims,
    address: usize,
    len: usize,
    kind: (Unit, bool),
) -> Result<(), Status> {
    claim_inline(claims, address, len, kind)
}

/// The same, for a caller that is itself shared.
#[inline(always)]
pub fn claim_inline(
    claims: &mut Claims,
    address: usize,
    len: usize,
    (unit, is_written): (Unit, bool),
) -> Result<(), Status> {
    unit.check(address, len)?;
    claim_bytes(claims, address, len * usize::from(unit.size), is_written)
}

/// A descriptor or options. These are read before any write, so they claim nothing.
///
/// # Safety
/// - The C contract.
/// - The result is dropped before any argument is borrowed.
#[inline(always)]
pub unsafe fn peek<'a, T>(first: *const T, len: usize) -> Result<&'a [T], Status> {
    Unit::of::<T>().check(first.addr(), len)?;
    // SAFETY: the pointer has passed the checks, so by the C contract its memory is valid.
    Ok(unsafe { slice(first, len) })
}

/// As [`peek`], for one value.
///
/// # Safety
/// - The C contract.
/// - The result is dropped before any argument is borrowed.
#[inline(always)]
pub unsafe fn peek_one<'a, T>(pointer: *const T) -> Result<&'a T, Status> {
    Unit::of::<T>().check(pointer.addr(), 1)?;
    // SAFETY: the pointer has passed the checks, so by the C contract its memory is valid.
    Ok(unsafe { &*pointer })
}

/// # Safety
/// - `first` starts `len` elements that are readable, and nothing writes them. With none, any
///   pointer will do.
#[inline(always)]
pub unsafe fn slice<'a, T>(first: *const T, len: usize) -> &'a [T] {
    debug_assert!(len == 0 || (first.is_aligned() && !first.is_null()));
    let first = if len == 0 { core::ptr::dangling() } else { first };
    // SAFETY: that is all that a slice needs. The hint spares a `Result` of it a test for null.
    unsafe {
        core::hint::assert_unchecked(!first.is_null());
        core::slice::from_raw_parts(first, len)
    }
}

/// # Safety
/// - `first` starts `len` elements that are writable, and nothing else uses them. With none, any
///   pointer will do.
#[inline(always)]
pub unsafe fn slice_mut<'a, T>(first: *mut T, len: usize) -> &'a mut [T] {
    debug_assert!(len == 0 || (first.is_aligned() && !first.is_null()));
    // SAFETY: with elements, that is all that a slice needs.
    if len == 0 { &mut [] } else { unsafe { core::slice::from_raw_parts_mut(first, len) } }
}
