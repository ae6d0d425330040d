//! Softmax and its gradient.
//!
//! Groups are often shorter than a register, so the exponentials, which cost most, get a pass of
//! their own over the whole output.

use super::elementwise::Map;
use super::parts::*;

/// What to subtract from a group whose maximum is `max`. All −inf then gives zeros, not NaN.
#[inline(always)]
pub fn shift<T: Lanes, S: Isa>(max: Vector<T, S>) -> Vector<T, S> {
    max.eq(max.all(-T::INFINITY)).select(max.all(T::ZERO), max)
}

#[inline(always)]
pub fn at_least_one<T: Lanes, S: Isa>(sum: Vector<T, S>) -> Vector<T, S> {
    sum.lt(sum.all(T::ONE)).select(sum.all(T::ONE), sum)
}

/// The passes before and after the exponentials, on the output and the input.
#[derive(Clone, Copy)]
pub struct Softmax<T> {
    pub origins: [*mut T; 2],
    pub normalises: bool,
}

impl<T: Lanes> Pass<T, 2> for Softmax<T> {
    #[inline(always)]
    unsafe fn apply<S: Isa, const ALONG: bool>(self, group: &Group<T, S, 2, ALONG>) {
        let (origins, zero) = (self.origins, Vector::zero(group.simd));
        // SAFETY: the registers are the group's own, in the pass's operands.
        unsafe {
            if self.normalises {
                let mut sums = LongSum::new(group.simd);
                for register in group.registers() {
                    sums.add(group.load(origins, 0, register));
                }
                let scale = zero.all(T::ONE) / at_least_one(group.total(sums));
                for register in group.registers() {
                    group.store(origins, register, group.load(origins, 0, register) * scale);
                }
            } else {
                let shift = shift(group.max(origins, 1, zero));
                for register in group.registers() {
                    group.store(origins, register, group.load(origins, 1, register) - shift);
                }
            }
        }
    }
}

/// Without lanes, the exponentials join the sum. On the output and the input.
#[derive(Clone, Copy)]
pub struct WholeSoftmax<T>(pub [*mut T; 2]);

impl<T: Lanes> Pass<T, 2> for WholeSoftmax<T> {
    #[inline(always)]
    unsafe fn apply<S: Isa, const ALONG: bool>(self, group: &Group<T, S, 2, ALONG>) {
        debug_assert!(!ALONG);
        let (mut max, mut sums) =
            (Vector::splat(group.simd, -T::INFINITY), LongSum::new(group.simd));
        // SAFETY: the addresses are those of members, in the pass's operands.
        unsafe {
            // A NaN need not win here, as it reaches every result through the sum.
            group.for_each(self.0, |[_, x]| {
                let x = Vector::load(group.simd, None, x);
                max = max.lt(x).select(x, max);
            });
            let shift = shift(max);
            group.for_each(self.0, |[out, x]| {
                let power = exp(group.simd, Vector::load(group.simd, None, x) - shift);
                sums.add(power);
                power.store(None, out);
            });
            let scale = max.all(T::ONE) / at_least_one(sums.value());
            group.for_each(self.0, |[out, _]| {
                (Vector::load(group.simd, None, out) * scale).store(None, out)
            });
        }
    }
}

#[derive(Clone, Copy)]
pub struct Exp;

impl<T: Lanes> Map<T, 1> for Exp {
    const UPDATES: bool = true;

    fn fuses(self) -> bool {
        true
    }

    #[inline(always)]
    fn apply<S: Isa>(self, simd: S, [x]: &mut [Vector<T, S>; 1]) {
        *x = exp(simd, *x);
    }
}

/// On `grad_x`, `y` and `grad_y`.
#[derive(Clone, Copy)]
pub struct SoftmaxGradient<T>(pub [*mut T; 3]);

impl<T: Lanes> Pass<T, 3> for SoftmaxGradient<T> {
    #[inline(always)]
    unsafe fn apply<S: Isa, const ALONG: bool>(self, group: &Group<T, S, 3, ALONG>) {
        let mut sums = LongSum::new(group.simd);
        // SAFETY: the registers are the group's own, in the pass's operands.
        unsafe {
            for register in group.registers() {
                sums.add(group.load(self.0, 1, register) * group.load(self.0, 2, register));
            }
            let mean = group.total(sums);
            for register in group.registers() {
                let (y, grad) = (group.load(self.0, 1, register), group.load(self.0, 2, register));
                group.store(self.0, register, y * (grad - mean));
            }
        }
    }
}
