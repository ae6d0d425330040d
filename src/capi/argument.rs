//! Turns C arguments into references, in two passes: all are claimed before any is borrowed.

use core::mem::MaybeUninit;

use super::Result;
use super::claims::{Claims, Unit, claim_array, peek_one, slice, slice_mut};
use crate::Rng;

pub trait Argument: Copy {
    /// What the first pass leaves in the caller's frame for the second.
    type Held;
    type Borrowed<'a>
    where
        Self: 'a;

    /// Checks the argument, adds its spans to `claims`, and fills `held`.
    ///
    /// # Safety
    /// The module's contract, and no argument of this call may have been borrowed yet.
    unsafe fn claim(self, held: &mut MaybeUninit<Self::Held>, claims: &mut Claims) -> Result;

    /// # Safety
    /// This and every other argument of the call must have been claimed, with one list of claims.
    unsafe fn borrow(self, held: &mut MaybeUninit<Self::Held>) -> Self::Borrowed<'_>;
}

/// Replaces each named argument by its borrowed form, or returns the status that refuses it.
/// `name = value` borrows `value` under that name. A function may use this once.
macro_rules! borrow {
    ($($name:ident $(= $value:expr)?),*) => {
        $(
            $(let $name = $value;)?
            let $name = ($name, &mut core::mem::MaybeUninit::uninit());
        )*
        {
            // A graph has three spans.
            const SPANS: usize = [$(stringify!($name)),*].len() + 2;
            let claims = &mut heapless::Vec::<$crate::capi::claims::Span, SPANS>::new();
            // SAFETY: the module's contract, and nothing is borrowed yet.
            unsafe { $($crate::capi::argument::Argument::claim($name.0, $name.1, claims)?;)* }
        }
        // SAFETY: every argument has just been claimed.
        $(let $name = unsafe { $crate::capi::argument::Argument::borrow($name.0, $name.1) };)*
    };
}
pub(super) use borrow;

/// An array that is read, and its length.
impl<T> Argument for (*const T, usize) {
    type Held = ();
    type Borrowed<'a>
        = &'a [T]
    where
        T: 'a;

    unsafe fn claim(self, _: &mut MaybeUninit<()>, claims: &mut Claims) -> Result {
        claim_array(claims, self.0.addr(), self.1, Unit::of::<T>(), false)
    }

    unsafe fn borrow(self, _: &mut MaybeUninit<()>) -> &[T] {
        // SAFETY: the array is valid, and nothing that the call writes meets it.
        unsafe { slice(self.0, self.1) }
    }
}

/// An array that is written, and its length.
impl<T> Argument for (*mut T, usize) {
    type Held = ();
    type Borrowed<'a>
        = &'a mut [T]
    where
        T: 'a;

    unsafe fn claim(self, _: &mut MaybeUninit<()>, claims: &mut Claims) -> Result {
        claim_array(claims, self.0.addr(), self.1, Unit::of::<T>(), true)
    }

    unsafe fn borrow(self, _: &mut MaybeUninit<()>) -> &mut [T] {
        // SAFETY: the array is valid, and no other argument meets it.
        unsafe { slice_mut(self.0, self.1) }
    }
}

/// Where one result goes.
impl<T> Argument for *mut T {
    type Held = ();
    type Borrowed<'a>
        = &'a mut MaybeUninit<T>
    where
        T: 'a;

    unsafe fn claim(self, _: &mut MaybeUninit<()>, claims: &mut Claims) -> Result {
        claim_array(claims, self.addr(), 1, Unit::of::<T>(), true)
    }

    unsafe fn borrow(self, _: &mut MaybeUninit<()>) -> &mut MaybeUninit<T> {
        // SAFETY: the pointer is valid, and no other argument meets it.
        unsafe { &mut *self.cast() }
    }
}

/// A generator that must have been seeded.
#[derive(Clone, Copy)]
pub struct Seeded(pub *mut Rng);

impl Argument for Seeded {
    type Held = ();
    type Borrowed<'a> = &'a mut Rng;

    unsafe fn claim(self, _: &mut MaybeUninit<()>, claims: &mut Claims) -> Result {
        // SAFETY: the caller's contract. Any two words are an `Rng` to the compiler.
        let (state, increment) = unsafe { peek_one(self.0) }?.state();
        Rng::from_state(state, increment)?;
        claim_array(claims, self.0.addr(), 1, Unit::of::<Rng>(), true)
    }

    unsafe fn borrow(self, _: &mut MaybeUninit<()>) -> &mut Rng {
        // SAFETY: the pointer is valid, and no other argument meets it.
        unsafe { &mut *self.0 }
    }
}

/// A view that may be left out.
pub fn optional<T>(pointer: *const T) -> Option<*const T> {
    (!pointer.is_null()).then_some(pointer)
}

impl<A: Argument> Argument for Option<A> {
    type Held = A::Held;
    type Borrowed<'a>
        = Option<A::Borrowed<'a>>
    where
        A: 'a;

    #[inline(always)]
    unsafe fn claim(self, held: &mut MaybeUninit<A::Held>, claims: &mut Claims) -> Result {
        // SAFETY: the caller's contract.
        self.map_or(Ok(()), |argument| unsafe { argument.claim(held, claims) })
    }

    #[inline(always)]
    unsafe fn borrow(self, held: &mut MaybeUninit<A::Held>) -> Option<A::Borrowed<'_>> {
        // SAFETY: the caller's contract.
        self.map(|argument| unsafe { argument.borrow(held) })
    }
}
