//! C's views and shapes.

use core::mem::MaybeUninit;
use core::ptr::{slice_from_raw_parts_mut, without_provenance_mut};

use super::{Argument, Claims, Refusal, Status, Unit, claim_bytes, peek, peek_one};
use crate::view::Layout;
use crate::{Error, MAX_AXES, Shape, View, ViewMut};

/// `kl_view_<type>`, or with `MUTABLE` `kl_view_mut_<type>`.
#[repr(C)]
pub struct RawView<T, const MUTABLE: bool> {
    pub data: *mut T,
    pub len: usize,
    pub offset: usize,
    pub ndim: usize,
    pub shape: *const usize,
    pub strides: *const isize,
}

pub type In<T> = *const RawView<T, false>;
pub type Out<T> = *const RawView<T, true>;

/// `kl_shape`.
#[repr(C)]
pub struct RawShape {
    pub len: usize,
    pub ndim: usize,
    pub shape: [usize; MAX_AXES],
}

impl RawShape {
    pub fn new(lens: &Shape) -> Result<Self, Error> {
        let shape = core::array::from_fn(|axis| lens.get(axis).map_or(0, |&len| len));
        Ok(Self { len: lens.element_count()?, ndim: lens.len(), shape })
    }
}

/// A `View` or `ViewMut` that holds a pointer in place of its reference. It is built where it
/// stays, since a copy would cost a microcontroller's stack.
#[repr(C)]
pub struct Unbound<T> {
    data: *mut [T],
    layout: MaybeUninit<Layout>,
}

/// Checks a view of any element type, claims its span, and fills `held` with that span and a layout that
/// counts from there.
///
/// # Safety
/// - The C contract.
/// - No argument of this call has been borrowed yet.
#[inline(never)]
unsafe fn describe<E: Refusal>(
    raw: In<u8>,
    kind: (Unit, bool),
    held: &mut MaybeUninit<Unbound<u8>>,
    claims: &mut Claims,
) -> Result<(), E> {
    // SAFETY: the C contract holds, and nothing is borrowed yet.
    unsafe { describe_as(raw, None, kind, held, claims) }
}

/// With `fixed_ndim`, it refuses all that is not [`FixedNdim`].
///
/// # Safety
/// - The C contract.
/// - No argument of this call has been borrowed yet.
#[inline(always)]
unsafe fn describe_as<E: Refusal>(
    raw: In<u8>,
    fixed_ndim: Option<usize>,
    (unit, is_written): (Unit, bool),
    held: &mut MaybeUninit<Unbound<u8>>,
    claims: &mut Claims,
) -> Result<(), E> {
    // SAFETY: both fields lie within `held`, and this one need not be initialised.
    let (data, layout) =
        unsafe { (&raw mut (*held.as_mut_ptr()).data, &mut (*held.as_mut_ptr()).layout) };
    let layout = if fixed_ndim.is_some() { layout.write(Layout::SCALAR) } else { zeroed(layout) };
    // SAFETY: nothing is borrowed yet, and the descriptor is not kept.
    let (raw, shape, strides) = unsafe {
        let raw = peek_one(raw)?;
        if fixed_ndim.is_some_and(|ndim| raw.ndim != ndim || (is_written && !raw.strides.is_null()))
        {
            return Err(Status::Null.into());
        }
        if raw.ndim > MAX_AXES {
            return Err(Error::TooManyAxes { actual: raw.ndim }.into());
        }
        let strides = if raw.strides.is_null() { None } else { Some(peek(raw.strides, raw.ndim)?) };
        (raw, peek(raw.shape, raw.ndim)?, strides)
    };
    unit.check(raw.data.addr(), raw.len)?;
    let span = layout
        .describe(shape, strides, raw.offset, raw.len)
        .map_err(|error| E::from(error).renamed("data", ""))?;
    if is_written && strides.is_some() {
        layout.check_distinct()?;
    }
    layout.count_from(span.start);
    if fixed_ndim.is_some() && span.is_empty() {
        return Err(Status::Null.into());
    }
    let (size, len) = (usize::from(unit.size), span.end - span.start);
    // Even an empty slice must be aligned and not null.
    let first = if len == 0 {
        without_provenance_mut(size)
    } else {
        raw.data.wrapping_add(span.start * size)
    };
    // SAFETY: the field lies within `held`.
    unsafe { data.write(slice_from_raw_parts_mut(first, len)) };
    Ok(claim_bytes(claims, first.addr(), len * size, is_written)?)
}

/// Word by word, which takes a fifth of the time of a loop.
#[inline(always)]
fn zeroed(layout: &mut MaybeUninit<Layout>) -> &mut Layout {
    const { assert!(size_of::<Layout>() == size_of::<[usize; 19]>()) };
    macro_rules! clear {
        ($($word:literal)*) => {$(layout.as_mut_ptr().cast::<usize>().add($word).write_volatile(0);)*};
    }
    // SAFETY: a layout is nothing but these words, and any values will do until it is described.
    unsafe {
        clear!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18);
        layout.assume_init_mut()
    }
}

impl<T> Unbound<T> {
    /// # Safety
    /// - The C contract.
    /// - No argument of this call has been borrowed yet.
    #[inline(always)]
    unsafe fn claim<E: Refusal, const MUTABLE: bool>(
        raw: *const RawView<T, MUTABLE>,
        fixed_ndim: Option<usize>,
        held: &mut MaybeUninit<Self>,
        claims: &mut Claims,
    ) -> Result<(), E> {
        let (kind, bytes) = ((Unit::of::<T>(), MUTABLE), held.as_mut_ptr().cast::<Unbound<u8>>());
        // SAFETY: `describe` asks the same. The two types of `held` differ only in their slice's element.
        unsafe {
            match fixed_ndim {
                None => describe::<E>(raw.cast(), kind, &mut *bytes.cast(), claims)?,
                _ => describe_as::<E>(raw.cast(), fixed_ndim, kind, &mut *bytes.cast(), claims)?,
            }
            (*held.as_mut_ptr()).data = (*bytes).data as *mut [T];
        }
        Ok(())
    }

    /// The address of the first element, and the layout.
    ///
    /// # Safety
    /// - The view has passed its check.
    #[inline(always)]
    pub unsafe fn parts(&self) -> (*mut T, &Layout) {
        // SAFETY: the check has filled it.
        let layout = unsafe { self.layout.assume_init_ref() };
        (self.data.cast::<T>().wrapping_add(layout.offset()), layout)
    }
}

impl<E: Refusal, T: 'static> Argument<E> for In<T> {
    type Held = Unbound<T>;
    type Borrowed<'a> = &'a mut View<'a, T>;

    #[inline(always)]
    unsafe fn claim(
        self,
        held: &mut MaybeUninit<Unbound<T>>,
        claims: &mut Claims,
    ) -> Result<(), E> {
        // SAFETY: the C contract holds, and nothing is borrowed yet.
        unsafe { Unbound::claim(self, None, held, claims) }
    }

    #[inline(always)]
    unsafe fn borrow(self, held: &mut MaybeUninit<Unbound<T>>) -> &mut View<'_, T> {
        // SAFETY: the two types have one layout. The span is valid, and nothing that the call
        // writes meets it.
        unsafe { &mut *held.as_mut_ptr().cast() }
    }
}

impl<E: Refusal, T: 'static> Argument<E> for Out<T> {
    type Held = Unbound<T>;
    type Borrowed<'a> = &'a mut ViewMut<'a, T>;

    #[inline(always)]
    unsafe fn claim(
        self,
        held: &mut MaybeUninit<Unbound<T>>,
        claims: &mut Claims,
    ) -> Result<(), E> {
        // SAFETY: the C contract holds, and nothing is borrowed yet.
        unsafe { Unbound::claim(self, None, held, claims) }
    }

    #[inline(always)]
    unsafe fn borrow(self, held: &mut MaybeUninit<Unbound<T>>) -> Self::Borrowed<'_> {
        // SAFETY: the two types have one layout. The span is valid, and no other argument meets it.
        unsafe { &mut *held.as_mut_ptr().cast() }
    }
}

/// A view that is expected to have `NDIM` axes and some elements, and no strides if it is written. Its
/// checks are inlined, and then need no loop and no memory. A refusal's status means nothing: the caller
/// tries again with the view itself.
#[derive(Clone, Copy)]
pub struct FixedNdim<V, const NDIM: usize>(pub V);

impl<E: Refusal, T, const MUTABLE: bool, const NDIM: usize> Argument<E>
    for FixedNdim<*const RawView<T, MUTABLE>, NDIM>
where
    *const RawView<T, MUTABLE>: Argument<E, Held = Unbound<T>>,
{
    type Held = Unbound<T>;
    type Borrowed<'a> = <*const RawView<T, MUTABLE> as Argument<E>>::Borrowed<'a>;

    #[inline(always)]
    unsafe fn claim(
        self,
        held: &mut MaybeUninit<Unbound<T>>,
        claims: &mut Claims,
    ) -> Result<(), E> {
        // SAFETY: the C contract holds, and nothing is borrowed yet.
        unsafe { Unbound::claim(self.0, Some(NDIM), held, claims) }
    }

    #[inline(always)]
    unsafe fn borrow(self, held: &mut MaybeUninit<Unbound<T>>) -> Self::Borrowed<'_> {
        // SAFETY: the view has passed all of its own checks.
        unsafe { self.0.borrow(held) }
    }
}
