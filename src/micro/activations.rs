//! Activations, and their gradients from their results.

use super::elementwise::{Map, map_run};
use super::parts::*;
use crate::Activation;

impl<T: Lanes> Map<T, 2> for Activation<T> {
    fn fuses(self) -> bool {
        !matches!(self, Self::Relu | Self::LeakyRelu(_))
    }

    #[inline(always)]
    fn apply<S: Isa>(self, simd: S, [out, x]: &mut [Vector<T, S>; 2]) {
        let (x, zero, one) = (*x, x.all(T::ZERO), x.all(T::ONE));
        let (is_negative, sign) = (x.lt(zero), x.all(-T::ZERO));
        let below_zero = x.abs() ^ sign;
        *out = match self {
            Self::Relu => is_negative.select(zero, x),
            Self::LeakyRelu(slope) => is_negative.select(x * x.all(slope), x),
            Self::Elu(_) if S::IS_SCALAR && is_negative.to_bits() == 0 => x,
            Self::Elu(alpha) => {
                let x_or_zero = if S::IS_SCALAR { x } else { below_zero };
                is_negative.select(exp_minus_one(simd, x_or_zero) * x.all(alpha), x)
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

    #[inline(never)]
    unsafe fn one_by_one(self, at: [*mut T; 2], run: &Axis<2>) {
        // SAFETY: each loop asks the same.
        unsafe {
            match self {
                Self::Relu => map_run::<T, _, 2, 8>(ReluOfBits, at, run),
                Self::LeakyRelu(slope) => map_run::<T, _, 2, 4>(Self::LeakyRelu(slope), at, run),
                Self::Elu(alpha) => map_run::<T, _, 2, 1>(Self::Elu(alpha), at, run),
                Self::Sigmoid => map_run::<T, _, 2, 1>(Self::Sigmoid, at, run),
                Self::Tanh => map_run::<T, _, 2, 1>(Self::Tanh, at, run),
            }
        }
    }
}

/// ReLU in integer registers, which need no FPU and are the faster to store.
#[derive(Clone, Copy)]
struct ReluOfBits;

impl<T: Lanes> Map<T, 2> for ReluOfBits {
    #[inline(always)]
    fn apply<S: Isa>(self, simd: S, [out, x]: &mut [Vector<T, S>; 2]) {
        *out = Vector::splat(simd, x.first().at_least_zero());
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
