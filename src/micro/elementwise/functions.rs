//! The element-wise functions that belong to no other family.

use super::map::{Formula, Map};
use crate::micro::parts::*;
use crate::spec::Op;

impl<T: Lanes> Map<T, 3> for Op {
    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [out, lhs, rhs]: &mut [Vector<T, S>; 3]) {
        *out = AnyOp::apply(self, *lhs, *rhs);
    }

    #[inline(always)]
    fn formula(self) -> Option<Formula<T>> {
        Some(Formula::Arithmetic(self))
    }
}

/// `y += alpha · x`, unfused.
#[derive(Clone, Copy)]
pub struct AddScaled<T>(pub T);

impl<T: Lanes> Map<T, 2> for AddScaled<T> {
    const UPDATES: bool = true;

    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [y, x]: &mut [Vector<T, S>; 2]) {
        *y = *y + x.all(self.0) * *x;
    }

    #[inline(always)]
    fn formula(self) -> Option<Formula<T>> {
        Some(Formula::AddScaled(self.0))
    }
}

/// A running maximum, or with a sign of −0 a running minimum.
#[derive(Clone, Copy)]
pub struct KeepExtreme<T>(pub T);

impl<T: Lanes> Map<T, 2> for KeepExtreme<T> {
    const UPDATES: bool = true;

    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [best, x]: &mut [Vector<T, S>; 2]) {
        let sign = x.all(self.0);
        *best = (*best ^ sign).max_then(*x ^ sign) ^ sign;
    }
}

#[derive(Clone, Copy)]
pub struct InverseSqrt;

impl<T: Lanes> Map<T, 1> for InverseSqrt {
    const UPDATES: bool = true;

    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [x]: &mut [Vector<T, S>; 1]) {
        *x = x.all(T::ONE) / x.sqrt();
    }
}

#[derive(Clone, Copy)]
pub struct DivideBy<T>(pub T);

impl<T: Lanes> Map<T, 1> for DivideBy<T> {
    const UPDATES: bool = true;

    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [x]: &mut [Vector<T, S>; 1]) {
        *x = *x / x.all(self.0);
    }
}
