//! Turns C arguments into references, in two passes: all are claimed before any is borrowed.

use core::mem::MaybeUninit;

use super::{Claims, Refusal, Unit, claim_array, peek_one, slice, slice_mut};
use crate::Rng;

pub trait Argument<E>: Copy {
    /// What the first pass leaves in the caller's frame for the second.
    type Held;
    type Borrowed<'a>;

    /// Checks the argument, adds its spans to `claims`, and fills `held`.
    ///
    /// # Safety
    /// - The C contract.
    /// - No argument of this call has been borrowed yet.
    unsafe fn claim(self, held: &mut MaybeUninit<Self::Held>, claims: &mut Claims)
    -> Result<(), E>;

    /// # Safety
    /// - This and every other argument of the call have been claimed, with one list of claims.
    unsafe fn borrow(self, held: &mut MaybeUninit<Self::Held>) -> Self::Borrowed<'_>;
}

/// How many spans the argument of this name claims.
macro_rules! spans {
    (graph) => {
        3
    };
    ($other:ident) => {
        1
    };
}

/// Replaces each named argument by its borrowed form, or returns the status that refuses it.
/// `name = value` borrows `value` under that name, and `name[label]` reports another.
/// A function may use this once.
macro_rules! borrow {
    ($($name:ident $([$label:expr])? $(= $value:expr)?),*) => {
        $(
            $(let $name = $value;)?
            let $name = ($name, &mut core::mem::MaybeUninit::uninit());
        )*
        {
            const SPANS: usize = 0 $(+ spans!($name))*;
            let claims = &mut heapless::Vec::<$crate::capi::boundary::Span, SPANS>::new();
            // SAFETY: the C contract holds, and nothing is borrowed yet.
            unsafe {$(
                let label = [$($label,)? stringify!($name)][0];
                let claimed = $crate::capi::boundary::Argument::<E>::claim($name.0, $name.1, claims);
                claimed.map_err(|refusal| $crate::capi::boundary::Refusal::renamed(refusal, "", label))?;
            )*}
        }
        // SAFETY: every argument has just been claimed.
        $(let $name = unsafe { $crate::capi::boundary::Argument::<E>::borrow($name.0, $name.1) };)*
    };
}

/// An array that is read, and its length.
impl<E: Refusal, T: 'static> Argument<E> for (*const T, usize) {
    type Held = ();
    type Borrowed<'a> = &'a [T];

    unsafe fn claim(self, _: &mut MaybeUninit<()>, claims: &mut Claims) -> Result<(), E> {
        Ok(claim_array(claims, self.0.addr(), self.1, (Unit::of::<T>(), false))?)
    }

    unsafe fn borrow(self, _: &mut MaybeUninit<()>) -> &[T] {
        // SAFETY: the array is valid, and nothing that the call writes meets it.
        unsafe { slice(self.0, self.1) }
    }
}

/// An array that is written, and its length.
impl<E: Refusal, T: 'static> Argument<E> for (*mut T, usize) {
    type Held = ();
    type Borrowed<'a> = &'a mut [T];

    unsafe fn claim(self, _: &mut MaybeUninit<()>, claims: &mut Claims) -> Result<(), E> {
        Ok(claim_array(claims, self.0.addr(), self.1, (Unit::of::<T>(), true))?)
    }

    unsafe fn borrow(self, _: &mut MaybeUninit<()>) -> &mut [T] {
        // SAFETY: the array is valid, and no other argument meets it.
        unsafe { slice_mut(self.0, self.1) }
    }
}

/// Where one result goes.
impl<E: Refusal, T: 'static> Argument<E> for *mut T {
    type Held = ();
    type Borrowed<'a> = &'a mut MaybeUninit<T>;

    unsafe fn claim(self, _: &mut MaybeUninit<()>, claims: &mut Claims) -> Result<(), E> {
        Ok(claim_array(claims, self.addr(), 1, (Unit::of::<T>(), true))?)
    }

    unsafe fn borrow(self, _: &mut MaybeUninit<()>) -> &mut MaybeUninit<T> {
        // SAFETY: the pointer is valid, and no other argument meets it.
        unsafe { &mut *self.cast() }
    }
}

/// A generator that must have been seeded.
#[derive(Clone, Copy)]
pub struct Seeded(pub *mut Rng);

impl<E: Refusal> Argument<E> for Seeded {
    type Held = ();
    type Borrowed<'a> = &'a mut Rng;

    unsafe fn claim(self, _: &mut MaybeUninit<()>, claims: &mut Claims) -> Result<(), E> {
        // SAFETY: nothing is borrowed yet. Any two words are an `Rng` to the compiler.
        let (state, increment) = unsafe { peek_one(self.0) }?.state();
        Rng::from_state(state, increment)?;
        Ok(claim_array(claims, self.0.addr(), 1, (Unit::of::<Rng>(), true))?)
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

impl<E, A: Argument<E>> Argument<E> for Option<A> {
    type Held = A::Held;
    type Borrowed<'a> = Option<A::Borrowed<'a>>;

    #[inline(always)]
    unsafe fn claim(self, held: &mut MaybeUninit<A::Held>, claims: &mut Claims) -> Result<(), E> {
        // SAFETY: an argument that is present is claimed as any other.
        self.map_or(Ok(()), |argument| unsafe { argument.claim(held, claims) })
    }

    #[inline(always)]
    unsafe fn borrow(self, held: &mut MaybeUninit<A::Held>) -> Option<A::Borrowed<'_>> {
        // SAFETY: an argument that is present has been claimed.
        self.map(|argument| unsafe { argument.borrow(held) })
    }
}
