//! The activation functions.

use super::elementwise::check_not_negative;
use crate::error::check_domain;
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
    /// `x · Φ(x)`, with the normal distribution function: PyTorch's default GELU.
    Gelu,
    /// `x · (1 + tanh(√(2/π) · (x + 0.044715 x³))) / 2`, its usual approximation.
    GeluTanh,
    /// `x / (1 + exp(−x))`.
    Silu,
    /// `log(1 + exp(x))`.
    Softplus,
}

/// With a negative factor, a result would not tell which side of 0 its input was on.
pub fn check_parameter<T: Float>(activation: Activation<T>) -> Result<(), Error> {
    match activation {
        Activation::LeakyRelu(factor) | Activation::Elu(factor) => {
            check_not_negative("the activation's parameter", factor)
        }
        _ => Ok(()),
    }
}

/// GELU and SiLU take some values twice.
pub fn check_gradient<T: Float>(activation: Activation<T>) -> Result<(), Error> {
    let dips = matches!(activation, Activation::Gelu | Activation::GeluTanh | Activation::Silu);
    check_domain(!dips, "activation", "one whose gradient follows from its result")?;
    check_parameter(activation)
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
