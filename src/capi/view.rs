//! C's views and shapes.

use core::ptr::null_mut;

use super::argument::Argument;
use super::claims::{Claims, Unit, claim_bytes, peek, peek_one, slice, slice_mut};
use super::{Result, Status};
use crate::view::Layout;
use crate::{MAX_AXES, Shape, View, ViewMut};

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
    pub fn new(lens: &Shape) -> Result<Self> {
        let shape = core::array::from_fn(|axis| lens.get(axis).map_or(0, |&len| len));
        Ok(Self { len: lens.element_count()?, ndim: lens.len(), shape })
    }
}

/// The elements of a view's span.
#[derive(Clone, Copy)]
pub struct Extent {
    pub first: *mut u8,
    pub len: usize,
}

impl Extent {
    pub const NONE: Self = Self { first: null_mut(), len: 0 };
}

/// A view is built where it stays, since a copy would cost a microcontroller's stack. Until it is
/// borrowed, it has its layout but no data.
pub struct Unbound<V> {
    view: V,
    extent: Extent,
}

impl<T> Default for Unbound<View<'_, T>> {
    #[inline(always)]
    fn default() -> Self {
        Self { view: View::from(&[]), extent: Extent::NONE }
    }
}

impl<T> Default for Unbound<ViewMut<'_, T>> {
    #[inline(always)]
    fn default() -> Self {
        Self { view: ViewMut::from(&mut []), extent: Extent::NONE }
    }
}

/// Checks a view of any element type, claims its span, and makes `layout` count from there.
///
/// # Safety
/// As for [`Argument::claim`].
#[inline(never)]
pub unsafe fn describe(
    raw: In<u8>,
    (unit, is_written): (Unit, bool),
    layout: &mut Layout,
    extent: &mut Extent,
    claims: &mut Claims,
) -> Result {
    // SAFETY: the caller's contract.
    let (raw, shape, strides) = unsafe {
        let raw = peek_one(raw)?;
        if raw.ndim > MAX_AXES {
            return Err(Status::TooManyAxes);
        }
        let strides = if raw.strides.is_null() { None } else { Some(peek(raw.strides, raw.ndim)?) };
        (raw, peek(raw.shape, raw.ndim)?, strides)
    };
    unit.check(raw.data.addr(), raw.len)?;
    let span = layout.describe(shape, strides, raw.offset, raw.len)?;
    if is_written && strides.is_some() {
        layout.check_distinct()?;
    }
    layout.count_from(span.start);
    let size = usize::from(unit.size);
    *extent =
        Extent { first: raw.data.wrapping_add(span.start * size), len: span.end - span.start };
    claim_bytes(claims, extent.first.addr(), extent.len * size, is_written)
}

impl<T: 'static> Argument for In<T> {
    type Held = Unbound<View<'static, T>>;
    type Borrowed<'a> = &'a mut View<'static, T>;

    #[inline(always)]
    unsafe fn claim(self, held: &mut Self::Held, claims: &mut Claims) -> Result {
        let (access, layout) = ((Unit::of::<T>(), false), held.view.parts_mut().1);
        // SAFETY: the caller's contract.
        unsafe { describe(self.cast(), access, layout, &mut held.extent, claims) }
    }

    #[inline(always)]
    unsafe fn borrow(self, held: &mut Self::Held) -> Self::Borrowed<'_> {
        // SAFETY: the span is valid, and nothing that the call writes meets it.
        *held.view.parts_mut().0 = unsafe { slice(held.extent.first.cast(), held.extent.len) };
        &mut held.view
    }
}

impl<T: 'static> Argument for Out<T> {
    type Held = Unbound<ViewMut<'static, T>>;
    type Borrowed<'a> = &'a mut ViewMut<'static, T>;

    #[inline(always)]
    unsafe fn claim(self, held: &mut Self::Held, claims: &mut Claims) -> Result {
        let (access, layout) = ((Unit::of::<T>(), true), held.view.parts_mut().1);
        // SAFETY: the caller's contract.
        unsafe { describe(self.cast(), access, layout, &mut held.extent, claims) }
    }

    #[inline(always)]
    unsafe fn borrow(self, held: &mut Self::Held) -> Self::Borrowed<'_> {
        // SAFETY: the span is valid, and no other argument meets it.
        *held.view.parts_mut().0 = unsafe { slice_mut(held.extent.first.cast(), held.extent.len) };
        &mut held.view
    }
}
