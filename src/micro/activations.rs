//! Activations, and their gradients from their results.

use super::elementwise::Map;
use super::parts::*;
use crate::Activation;

impl<T: Lanes> Map<T, 2> for Activation<T> {
    fn fuses(self) -> bool {
        !matches!(self, Self::Relu | Self::LeakyRelu(_))
    }

    #[inline(always)]
    fn apply<S: Isa>(self, simd: S, [out, x]: &mut [Vector<T, S>; 2]) {
        let (x, zero, one) = (*x, x.all(T::ZERO), x.all(T::ONE));
        let is_negative = x.lt(zero);
        let below_zero = is_negative.select(x, zero - x);
        *out = match self {
            Self::Relu => is_negative.select(zero, x),
            Self::LeakyRelu(slope) => is_negative.select(x * x.all(slope), x),
            Self::Elu(alpha) => {
                is_negative.select(exp_minus_one(simd, below_zero) * x.all(alpha), x)
            }
            Self::Sigmoid => {
                let small = exp(simd, below_zero);
                is_negative.select(small, one) / (one + small)
            }
            Self::Tanh => {
                let less = exp_minus_one(simd, below_zero + below_zero);
                x.eq(zero).select(x, is_negative.select(less, zero - less) / (less + (one + one)))
            }
        };
    }
}

/// The gradient of an activation.
#[derive(Clone, Copy)]
pub struct Slope<T>(pub Activation<T>);

impl<T: Lanes> Map<T, 3> for Slope<T> {
    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [grad_x, y, grad_y]: &mut [Vector<T, S>; 3]) {
        let (y, grad, zero, one) = (*y, *grad_y, y.all(T::ZERO), y.all(T::ONE));
        *grad_x = match self.0 {
            Activation::Relu => y.le(zero).select(zero, grad),
            Activation::LeakyRelu(slope) => y.le(zero).select(grad * y.all(slope), grad),
            Activation::Elu(alpha) => y.le(zero).select(grad * (y + y.all(alpha)), grad),
            Activation::Sigmoid => grad * (y * (one - y)),
            Activation::Tanh => grad * ((one - y) * (one + y)),
        };
    }
}
