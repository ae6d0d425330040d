//! The matrices of the int8 calls, which claim their spans as views do.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::claims::claim_inline;
use super::rows::named;
use super::{Argument, Claims, RawRows, Refusal, Status, Unit, peek_one};
use crate::view::{Quantization, Quantized, Rows, RowsMut};

/// Rows of `T`, which with `MUTABLE` are written.
#[repr(C)]
pub struct RawMatrix<T, const MUTABLE: bool>(RawRows, PhantomData<T>);

/// `kl_rows_i32`.
pub type RawSums = RawMatrix<i32, false>;
/// `kl_rows_mut_i32`.
pub type RawSumsMut = RawMatrix<i32, true>;

#[repr(C)]
pub struct RawQuantized<const MUTABLE: bool> {
    matrix: RawMatrix<i8, MUTABLE>,
    pub scale: f32,
    pub zero_point: i32,
}

/// `kl_rows_i8`.
pub type RawBytes = RawQuantized<false>;
/// `kl_rows_mut_i8`.
pub type RawBytesMut = RawQuantized<true>;

/// A descriptor that starts with a matrix, and what it stands for once that has been checked.
pub trait Described: 'static {
    type Borrowed<'a>;
    const KIND: (Unit, bool);

    /// # Safety
    /// - The matrix is valid. If it is written nothing else meets it, and otherwise nothing that is written.
    unsafe fn borrow<'a>(&self) -> Self::Borrowed<'a>;
}

impl<T: 'static> Described for RawMatrix<T, false> {
    type Borrowed<'a> = Rows<'a, T>;
    const KIND: (Unit, bool) = (Unit::of::<T>(), false);

    #[inline(always)]
    unsafe fn borrow<'a>(&self) -> Rows<'a, T> {
        // SAFETY: the rows are valid, and nothing writes them.
        unsafe { self.0.borrow() }
    }
}

impl<T: 'static> Described for RawMatrix<T, true> {
    type Borrowed<'a> = RowsMut<'a, T>;
    const KIND: (Unit, bool) = (Unit::of::<T>(), true);

    #[inline(always)]
    unsafe fn borrow<'a>(&self) -> RowsMut<'a, T> {
        // SAFETY: the rows are valid, and nothing else meets them.
        unsafe { RowsMut::from_raw(self.0.borrow()) }
    }
}

impl<const MUTABLE: bool> Described for RawQuantized<MUTABLE>
where
    RawMatrix<i8, MUTABLE>: Described,
{
    type Borrowed<'a> = Quantized<<RawMatrix<i8, MUTABLE> as Described>::Borrowed<'a>>;
    const KIND: (Unit, bool) = RawMatrix::<i8, MUTABLE>::KIND;

    #[inline(always)]
    unsafe fn borrow<'a>(&self) -> Self::Borrowed<'a> {
        let Self { ref matrix, scale, zero_point } = *self;
        // SAFETY: that is the matrix which has been checked.
        Quantized(unsafe { matrix.borrow() }, Quantization { scale, zero_point })
    }
}

impl<E: Refusal, D: Described> Argument<E> for *const D {
    type Held = ();
    type Borrowed<'a> = D::Borrowed<'a>;

    #[inline(always)]
    unsafe fn claim(self, _: &mut MaybeUninit<()>, claims: &mut Claims) -> Result<(), E> {
        // SAFETY: the C contract holds, and the descriptor starts with its rows.
        Ok(unsafe { claim_rows(self.cast(), D::KIND, claims) }?)
    }

    #[inline(always)]
    unsafe fn borrow(self, _: &mut MaybeUninit<()>) -> D::Borrowed<'_> {
        // SAFETY: the descriptor has passed its check, and its span clashes with no other.
        unsafe { (*self).borrow() }
    }
}

/// # Safety
/// - `raw` is readable unless it is null or misaligned.
#[inline(never)]
unsafe fn claim_rows(
    raw: *const RawRows,
    kind: (Unit, bool),
    claims: &mut Claims,
) -> Result<(), Status> {
    // SAFETY: the pointer is followed once it has been checked.
    let (len, data) = unsafe { (RawRows::span(raw)?, (*raw).data) };
    claim_inline(claims, data.addr(), len, kind)
}

/// How many rows the output has, which the lengths of other arguments follow.
///
/// # Safety
/// - The C contract.
/// - Nothing is borrowed yet.
#[inline(always)]
pub unsafe fn count_rows<E: Refusal>(out: *const impl Described) -> Result<usize, E> {
    // SAFETY: the descriptor starts with its rows, and is not kept.
    named("out", unsafe { peek_one(out.cast::<RawRows>()) }).map(|raw| raw.rows)
}
