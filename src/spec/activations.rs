//! The activation functions.

use super::elementwise::check_not_negative;
use crate::view::Layout;
use crate::{Error, Float};

/// A function for [`activate`](crate::activate). Each passes NaN on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Activation<T> {
    /// `max(x, 0)`.
    Relu,
    /// `x` above 0, and otherwise `x` times this slope, which must be finite and at least 0.
    LeakyRelu(T),
    /// `x` above 0, and otherwise `exp(x) − 1` times this α, which must be finite and at least 0.
    Elu(T),
    /// `1 / (1 + exp(−x))`.
    Sigmoid,
    /// The hyperbolic tangent.
    Tanh,
}

/// With a negative factor, a result would not tell which side of 0 its input was on.
pub fn check_parameter<T: Float>(activation: Activation<T>) -> Result<(), Error> {
    match activation {
        Activation::LeakyRelu(factor) | Activation::Elu(factor) => {
            check_not_negative("the activation's parameter", factor)
        }
        Activation::Relu | Activation::Sigmoid | Activation::Tanh => Ok(()),
    }
}

/// In place, there is no `x`.
pub fn check<T: Float>(
    activation: Activation<T>,
    x: Option<&Layout>,
    out: &Layout,
) -> Result<(), Error> {
    check_parameter(activation)?;
    x.map_or(Ok(()), |x| out.check_shape("out", x.shape()))
}
