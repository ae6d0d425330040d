//! Activations, and their gradients from their results.

use super::elementwise::{Formula, Map, map_bursts, map_run};
use super::parts::{Axis, Isa, Lanes, Vector, exp, exp_minus_one, log_one_plus, polynomial};
use crate::Activation;
use crate::target::{HAS_ROOM, HAS_VFP};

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
            Self::Gelu | Self::GeluTanh | Self::Silu | Self::Softplus => smooth(simd, self, x),
            // That core's own loops take all the others.
            _ if HAS_VFP && T::IS_SINGLE => x,
            // Without an FPU, a comparison is a call.
            Self::Relu if S::IS_SCALAR && !HAS_ROOM => x.all(x.first().at_least_zero()),
            Self::Relu => is_negative.select(zero, x),
            Self::LeakyRelu(slope) => is_negative.select(x * x.all(slope), x),
            Self::Elu(_) if S::IS_SCALAR && is_negative.to_bits() == 0 => x,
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

    #[inline(always)]
    fn by_kind(self, run: impl Fn(Self)) {
        if matches!(self, Self::Relu) { run(Self::Relu) } else { run(self) }
    }

    #[inline(always)]
    fn formula(self) -> Option<Formula<T>> {
        (!matches!(self, Self::Gelu | Self::GeluTanh | Self::Silu | Self::Softplus))
            .then_some(Formula::Activate(self))
    }

    #[inline(always)]
    unsafe fn one_by_one(self, at: [*mut T; 2], run: &Axis<2>) {
        // SAFETY: any bursts and then the single elements cover the run once.
        unsafe {
            let (at, rest) = match self {
                Self::Relu if !(HAS_VFP && T::IS_SINGLE) => {
                    map_bursts::<T, _, 2, 4>(Self::Relu, at, run)
                }
                _ => (at, *run),
            };
            map_run(self, at, &rest);
        }
    }
}

/// The smooth relatives of ReLU, which share one exponential. All but softplus are `x` times a gate.
#[inline(always)]
fn smooth<T: Lanes, S: Isa>(simd: S, kind: Activation<T>, x: Vector<T, S>) -> Vector<T, S> {
    let (zero, one, size) = (x.all(T::ZERO), x.all(T::ONE), x.abs());
    let exponent = match kind {
        Activation::Gelu => x * x * x.all(-T::HALF),
        Activation::GeluTanh => {
            let [linear, cubic] = T::GELU_TERMS;
            (x * x).mul_add(x.all(-cubic), x.all(-linear)) * size
        }
        _ => size ^ x.all(-T::ZERO),
    };
    let (small, is_negative) = (exp(simd, exponent), x.lt(zero));
    let gate = match kind {
        Activation::Softplus => return is_negative.select(zero, x) + log_one_plus(small),
        Activation::Gelu => {
            let inverse = one / (size + x.all(T::from_u32(4)));
            let t = inverse.mul_add(x.all(-T::from_u32(8)), one);
            let tail = small * inverse * polynomial(t, T::TAIL_SERIES);
            is_negative.select(tail, one - tail)
        }
        _ => is_negative.select(small, one) / (one + small),
    };
    // −∞ times its gate would be NaN.
    gate.eq(zero).select(x.all(-T::ZERO), x * gate)
}

/// The gradient of an activation.
#[derive(Clone, Copy)]
pub struct Slope<T>(pub Activation<T>);

impl<T: Lanes> Map<T, 3> for Slope<T> {
    fn fuses(self) -> bool {
        matches!(self.0, Activation::Softplus)
    }

    #[inline(always)]
    fn apply<S: Isa>(self, simd: S, [grad_x, y, grad_y]: &mut [Vector<T, S>; 3]) {
        let (y, grad, zero, one) = (*y, *grad_y, y.all(T::ZERO), y.all(T::ONE));
        *grad_x = match self.0 {
            Activation::Relu => y.le(zero).select(zero, grad),
            Activation::LeakyRelu(slope) => y.le(zero).select(grad * y.all(slope), grad),
            Activation::Elu(alpha) => y.le(zero).select(grad * (y + y.all(alpha)), grad),
            Activation::Sigmoid => grad * (y * (one - y)),
            Activation::Tanh => grad * ((one - y) * (one + y)),
            // Softplus, as the others have been refused.
            _ => grad * (zero - exp_minus_one(simd, y.abs() ^ y.all(-T::ZERO))),
        };
    }

    #[inline(always)]
    unsafe fn one_by_one(self, at: [*mut T; 3], run: &Axis<3>) {
        use Activation::{Elu, LeakyRelu, Relu, Sigmoid, Tanh};
        // SAFETY: the bursts and then the single elements cover the run once.
        unsafe {
            let (at, rest) = match self.0 {
                Relu => map_bursts::<T, _, 3, 4>(Self(Relu), at, run),
                LeakyRelu(slope) => map_bursts::<T, _, 3, 4>(Self(LeakyRelu(slope)), at, run),
                Elu(alpha) => map_bursts::<T, _, 3, 4>(Self(Elu(alpha)), at, run),
                Sigmoid => map_bursts::<T, _, 3, 8>(Self(Sigmoid), at, run),
                Tanh => map_bursts::<T, _, 3, 8>(Self(Tanh), at, run),
                _ => (at, *run),
            };
            map_run(self, at, &rest);
        }
    }
}
