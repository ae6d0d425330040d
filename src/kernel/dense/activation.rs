//! Activations, and their gradients from their results.

use super::map::{Map, Place, map_places};
use crate::kernel::arch::Isa;
use crate::kernel::exp::{exp, exp_minus_one};
use crate::kernel::lanes::Lanes;
use crate::kernel::vector::Vector;
use crate::{Activation, Backend, View, ViewMut};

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

impl<T: Lanes> Map<T, 3> for Activation<T> {
    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [grad_x, y, grad_y]: &mut [Vector<T, S>; 3]) {
        let (y, grad, zero, one) = (*y, *grad_y, y.all(T::ZERO), y.all(T::ONE));
        *grad_x = match self {
            Self::Relu => y.le(zero).select(zero, grad),
            Self::LeakyRelu(slope) => y.le(zero).select(grad * y.all(slope), grad),
            Self::Elu(alpha) => y.le(zero).select(grad * (y + y.all(alpha)), grad),
            Self::Sigmoid => grad * (y * (one - y)),
            Self::Tanh => grad * ((one - y) * (one + y)),
        };
    }
}

/// Without `x`, `out` takes its place.
pub fn activate<T: Lanes>(
    backend: Backend,
    activation: Activation<T>,
    x: Option<&View<T>>,
    out: &mut ViewMut<T>,
) {
    let out = Place::output(out);
    // SAFETY: the one output is a mutable view.
    unsafe { map_places(backend, activation, [out, Place::input_or(x, out)]) }
}

/// Without `grad_y`, `grad_x` takes its place.
pub fn activate_backward<T: Lanes>(
    backend: Backend,
    activation: Activation<T>,
    y: &View<T>,
    grad_y: Option<&View<T>>,
    grad_x: &mut ViewMut<T>,
) {
    let out = Place::output(grad_x);
    // SAFETY: the one output is a mutable view.
    unsafe { map_places(backend, activation, [out, Place::input(y), Place::input_or(grad_y, out)]) }
}
