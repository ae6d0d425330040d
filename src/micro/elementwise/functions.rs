//! The element-wise functions that belong to no other family.

use super::map::{Formula, Map};
use crate::micro::parts::{AnyOp, Combine, Isa, Lanes, Vector, exp_of_any, log};
use crate::spec::Op;
use crate::{Extremum, Unary};

impl<T: Lanes> Map<T, 3> for Op {
    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [out, lhs, rhs]: &mut [Vector<T, S>; 3]) {
        *out = AnyOp::apply(self, *lhs, *rhs);
    }

    #[inline(always)]
    fn by_kind(self, run: impl Fn(Self)) {
        match self {
            Op::Add => run(Op::Add),
            Op::Sub => run(Op::Sub),
            Op::Mul => run(Op::Mul),
            other => run(other),
        }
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

impl<T: Lanes> Map<T, 3> for Extremum {
    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [out, lhs, rhs]: &mut [Vector<T, S>; 3]) {
        let sign = lhs.all(if self == Self::Min { -T::ZERO } else { T::ZERO });
        *out = (*lhs ^ sign).max_then(*rhs ^ sign) ^ sign;
    }
}

impl<T: Lanes> Map<T, 3> for crate::Logic {
    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [out, lhs, rhs]: &mut [Vector<T, S>; 3]) {
        let (no, yes) = (lhs.all(T::ZERO), lhs.all(T::ONE));
        *out = match self {
            Self::Equal => lhs.eq(*rhs).select(yes, no),
            Self::NotEqual => lhs.eq(*rhs).select(no, yes),
            Self::Less => lhs.lt(*rhs).select(yes, no),
            Self::AtMost => lhs.le(*rhs).select(yes, no),
            Self::Mask => rhs.eq(no).select(no, *lhs),
        };
    }
}

impl<T: Lanes> Map<T, 2> for Unary<T> {
    fn fuses(self) -> bool {
        matches!(self, Self::Exp | Self::Log)
    }

    #[inline(always)]
    fn apply<S: Isa>(self, simd: S, [out, x]: &mut [Vector<T, S>; 2]) {
        *out = match self {
            Self::Exp => exp_of_any(simd, *x),
            Self::Log => log(simd, *x),
            Self::Sqrt => x.sqrt(),
            Self::Rsqrt => x.all(T::ONE) / x.sqrt(),
            Self::Abs => x.abs(),
            Self::Clamp(low, high) => x.clamp(low, high),
        };
    }
}
