//! Softmax and its gradient.
//!
//! Groups are often shorter than a register, so the exponentials, which cost most, get a pass of
//! their own over the whole output.

use super::elementwise::Map;
use super::parts::{CHAIN, Group, Isa, Lanes, Line, LongSum, Pass, Vector, exp, log};
use super::{Core, ScalarCore};
use crate::target::HAS_ROOM;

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
        // SAFETY: the addresses are those of members, in the pass's operands.
        unsafe {
            let scale = T::ONE / exponentials(group, self.0, true).1;
            group.for_each::<true>(
                self.0,
                #[inline(always)]
                |_, [out, _]| *out = *out * scale,
            );
        }
    }
}

/// Without lanes: a group's [`shift`], and the sum of `exp(x − shift)`, or 1 if that is less. If it
/// `writes`, the terms go to the first operand. `x` is the second.
///
/// # Safety
/// - `origins` are those of the operands that the group lies in. If it `writes`, the first is writable.
#[inline(always)]
pub unsafe fn exponentials<T: Lanes, S: Isa, const ALONG: bool>(
    group: &Group<T, S, 2, ALONG>,
    origins: [*mut T; 2],
    writes: bool,
) -> (T, T) {
    let (one_lane, mut max, mut unwanted) =
        (|value| Vector::splat(pulp::Scalar, value), -T::INFINITY, T::ZERO);
    // SAFETY: the addresses are those of members, and a line has all of them.
    unsafe {
        // A NaN need not win here, as it reaches every result through the sum.
        group.for_each::<true>(
            origins,
            #[inline(always)]
            |_, [_, x]| max = if *x > max { *x } else { max },
        );
        let shift = shift(one_lane(max)).first();
        let lines =
            group.line(origins, 0).zip(group.line(origins, 1)).filter(|_| group.len() < CHAIN);
        let sum = lines.and_then(|(out, x)| {
            ScalarCore.exponentiate(
                shift,
                x,
                if writes { out } else { Line::new(&raw mut unwanted, 0) },
                group.len(),
            )
        });
        let sum = sum.unwrap_or_else(|| {
            let mut sums = LongSum::new(pulp::Scalar);
            group.for_each::<false>(origins, |_, [out, x]| {
                let power = exp(pulp::Scalar, one_lane(*x - shift));
                sums.add(power);
                if writes {
                    *out = power.first();
                }
            });
            sums.value().first()
        });
        (shift, at_least_one(one_lane(sum)).first())
    }
}

/// On the output and the input.
#[derive(Clone, Copy)]
pub struct LogSoftmax<T>(pub [*mut T; 2]);

impl<T: Lanes> Pass<T, 2> for LogSoftmax<T> {
    #[inline(always)]
    unsafe fn apply<S: Isa, const ALONG: bool>(self, group: &Group<T, S, 2, ALONG>) {
        let (origins, simd, zero) = (self.0, group.simd, Vector::zero(group.simd));
        // SAFETY: the registers are the group's own, in the pass's operands.
        unsafe {
            let (shift, sum) = if const { !HAS_ROOM } {
                let (shift, sum) = exponentials(group, origins, false);
                (zero.all(shift), zero.all(sum))
            } else {
                let (shift, mut sums) = (shift(group.max(origins, 1, zero)), LongSum::new(simd));
                for register in group.registers() {
                    let power = exp(simd, group.load(origins, 1, register) - shift);
                    sums.add(group.padded(register, power, T::ZERO));
                }
                (shift, at_least_one(group.total(sums)))
            };
            let log_sum = log(simd, sum);
            for register in group.registers() {
                group.store(origins, register, group.load(origins, 1, register) - shift - log_sum);
            }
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
