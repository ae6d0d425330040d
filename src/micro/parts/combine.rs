//! How a loop applies an element-wise operation: chosen at run time or, in the hot loops, by type.

use super::{Accumulator, Isa, Lanes, Vector};
use crate::spec::Op;

/// How a loop applies the call's [`Op`].
pub trait Combine<T: Accumulator> {
    const READS_RHS: bool = true;

    fn apply<S: Isa>(op: Op, lhs: Vector<T, S>, rhs: Vector<T, S>) -> Vector<T, S>;

    #[inline(always)]
    fn add_to<S: Isa>(
        op: Op,
        sum: Vector<T, S>,
        lhs: Vector<T, S>,
        rhs: Vector<T, S>,
    ) -> Vector<T, S> {
        sum + Self::apply(op, lhs, rhs)
    }
}

/// For loops that only serve [`Op::Copy`]. The compiler drops their loads of `rhs`.
pub struct Copied;

/// For loops that only serve [`Op::Mul`].
pub struct Multiplied;

/// For loops that serve every operation, with a branch that always goes the same way.
pub struct AnyOp;

impl<T: Accumulator> Combine<T> for Copied {
    const READS_RHS: bool = false;

    #[inline(always)]
    fn apply<S: Isa>(_: Op, lhs: Vector<T, S>, _: Vector<T, S>) -> Vector<T, S> {
        lhs
    }
}

impl<T: Accumulator> Combine<T> for Multiplied {
    #[inline(always)]
    fn apply<S: Isa>(_: Op, lhs: Vector<T, S>, rhs: Vector<T, S>) -> Vector<T, S> {
        lhs * rhs
    }

    #[inline(always)]
    fn add_to<S: Isa>(
        _: Op,
        sum: Vector<T, S>,
        lhs: Vector<T, S>,
        rhs: Vector<T, S>,
    ) -> Vector<T, S> {
        lhs.mul_add(rhs, sum)
    }
}

impl<T: Lanes> Combine<T> for AnyOp {
    #[inline(always)]
    fn apply<S: Isa>(op: Op, lhs: Vector<T, S>, rhs: Vector<T, S>) -> Vector<T, S> {
        match op {
            Op::Add => lhs + rhs,
            Op::Sub => lhs - rhs,
            Op::Mul => lhs * rhs,
            Op::Div => lhs / rhs,
            Op::Copy => lhs,
            Op::SubFrom => rhs - lhs,
            Op::DivInto => rhs / lhs,
        }
    }
}
