//! Arithmetic between operands that broadcast.

use crate::error::check_domain;
use crate::view::Layout;
use crate::{Error, Float, Shape};

/// What [`binary`](crate::binary) computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arithmetic {
    /// `lhs + rhs`.
    Add,
    /// `lhs - rhs`.
    Sub,
    /// `lhs * rhs`.
    Mul,
    /// `lhs / rhs`, a true division.
    Div,
}

impl Arithmetic {
    pub(crate) fn op(self) -> Op {
        match self {
            Self::Add => Op::Add,
            Self::Sub => Op::Sub,
            Self::Mul => Op::Mul,
            Self::Div => Op::Div,
        }
    }
}

/// What [`compact::logic`](crate::compact::logic) computes. A comparison gives 1 or 0, and of them only
/// `NotEqual` holds for NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Logic {
    /// `lhs == rhs`.
    Equal,
    /// `lhs != rhs`.
    NotEqual,
    /// `lhs < rhs`.
    Less,
    /// `lhs <= rhs`.
    AtMost,
    /// `lhs`, or 0 where `rhs` is 0. Unlike a product, that also hides NaN.
    Mask,
}

/// A function for [`unary`](crate::unary). Each passes NaN on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Unary<T> {
    /// Within 2 · epsilon, relatively, or the least subnormal.
    Exp,
    /// The natural logarithm, within 3 · epsilon, relatively. That of 0 is −∞, and below that NaN.
    Log,
    /// Correctly rounded.
    Sqrt,
    /// 1 divided by that, so within epsilon.
    Rsqrt,
    /// Exact.
    Abs,
    /// The nearest value from the first bound to the second. Either may be infinite.
    Clamp(T, T),
}

pub fn check_bounds<T: Float>(function: Unary<T>) -> Result<(), Error> {
    let Unary::Clamp(low, high) = function else { return Ok(()) };
    check_domain(low <= high, "low", "at most high")
}

/// What a loop does with two elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    /// The left operand alone.
    Copy,
    /// `rhs - lhs`.
    SubFrom,
    /// `rhs / lhs`.
    DivInto,
}

impl Op {
    /// The operation that gives the same result from exchanged operands, which lets the
    /// vector∘scalar loops serve scalar∘vector too.
    pub fn mirrored(self) -> Option<Self> {
        match self {
            Self::Add | Self::Mul => Some(self),
            Self::Sub => Some(Self::SubFrom),
            Self::SubFrom => Some(Self::Sub),
            Self::Div => Some(Self::DivInto),
            Self::DivInto => Some(Self::Div),
            Self::Copy => None,
        }
    }
}

pub fn output_shape(lhs: &Layout, rhs: &Layout) -> Result<Shape, Error> {
    let mut shape = Shape::SCALAR;
    shape.push_broadcast(lhs.shape(), rhs.shape())?;
    Ok(shape)
}

#[allow(clippy::eq_op, reason = "the difference tells infinities")]
pub fn check_not_negative<T: Float>(operand: &'static str, value: T) -> Result<(), Error> {
    // −∞ and NaN fail the first test, and +∞ the second. LLVM makes 80 bytes of `is_finite` here.
    check_domain(value >= T::ZERO && value - value == T::ZERO, operand, "finite and at least 0")
}

/// The gradients on both sides of a result `y` have its shape. In place, one is both.
pub fn check_grads(y: &Layout, grad_y: Option<&Layout>, grad_x: &Layout) -> Result<(), Error> {
    grad_y.map_or(Ok(()), |grad| grad.check_shape("grad_y", y.shape()))?;
    grad_x.check_shape(if grad_y.is_some() { "grad_x" } else { "grad" }, y.shape())
}

/// In place, there is no `lhs`.
#[inline]
pub fn check(lhs: Option<&Layout>, rhs: &Layout, out: &Layout) -> Result<(), Error> {
    match lhs {
        Some(lhs) => out.check_shape("out", &output_shape(lhs, rhs)?),
        None => rhs.check_broadcasts_to("rhs", out.shape()),
    }
}
