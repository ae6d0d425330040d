//! Exponentials and logarithms. Activations and softmax need only the exponential of values up to 0.

use super::{Isa, Lanes, Vector};
use crate::hints::unroll;

/// Of the series of `f64`, which has twelve terms.
const MOST_STEPS: usize = 5;
/// The steps of the longest polynomial of `f32`.
const SHORT_SERIES: usize = 8;

/// `2^n` and `exp(r) − 1`, where `x = n · ln 2 + r`. NaN goes through as the second.
#[inline(always)]
fn split<T: Lanes, S: Isa>(simd: S, x: Vector<T, S>) -> [Vector<T, S>; 2] {
    let least = x.all(T::LEAST_EXPONENT);
    let [rounded, rest] = reduced(x.lt(least).select(least, x));
    [power_of_two(simd, rounded), rest]
}

/// `2^n`, for `n + ROUNDER`. pulp has no 64-bit shift, but the compiler makes one of this.
#[inline(always)]
fn power_of_two<T: Lanes, S: Isa>(simd: S, rounded: Vector<T, S>) -> Vector<T, S> {
    Vector::from_fn(simd, |lane| rounded.lanes()[lane].power_of_two())
}

/// `n + ROUNDER` and `exp(r) − 1`.
#[inline(always)]
fn reduced<T: Lanes, S: Isa>(x: Vector<T, S>) -> [Vector<T, S>; 2] {
    let rounded = x.mul_add(x.all(T::ONE / T::LN_2), x.all(T::ROUNDER));
    let n = rounded - x.all(T::ROUNDER);
    let r = n.mul_add(x.all(-T::LN_2_PARTS[1]), n.mul_add(x.all(-T::LN_2_PARTS[0]), x));
    // The odd powers and the even ones make two chains, which overlap.
    let (square, terms) = (r * r, T::EXP_SERIES);
    let (mut odd, mut even) = (x.all(terms[0]), x.all(terms[1]));
    unroll!(for step in 0..MOST_STEPS {
        if let Some(&[for_odd, for_even, ..]) = terms.get(2 * step + 2..) {
            (odd, even) =
                (odd.mul_add(square, x.all(for_odd)), even.mul_add(square, x.all(for_even)));
        }
    });
    [rounded, square.mul_add(odd.mul_add(r, even), r)]
}

/// Gives 0 where the result would be subnormal.
#[inline(always)]
pub fn exp<T: Lanes, S: Isa>(simd: S, x: Vector<T, S>) -> Vector<T, S> {
    let [power, rest] = split(simd, x);
    x.lt(x.all(T::LEAST_EXPONENT)).select(x.all(T::ZERO), power * (rest + x.all(T::ONE)))
}

/// `exp(x) − 1`, which stays accurate near 0.
#[inline(always)]
pub fn exp_minus_one<T: Lanes, S: Isa>(simd: S, x: Vector<T, S>) -> Vector<T, S> {
    let [power, rest] = split(simd, x);
    power.mul_add(rest, power - x.all(T::ONE))
}

/// Of any value. A large power of two comes in halves, so that the result overflows or underflows by itself.
#[inline(always)]
pub fn exp_of_any<T: Lanes, S: Isa>(simd: S, x: Vector<T, S>) -> Vector<T, S> {
    let (least, rounder) = (T::LEAST_EXPONENT * T::from_f32(1.25), x.all(T::ROUNDER));
    let is_usual = x.all(-T::LEAST_EXPONENT).lt(x.abs()).to_bits() == 0;
    let [rounded, rest] = reduced(if is_usual { x } else { x.clamp(least, -least) });
    if is_usual {
        return (rest + x.all(T::ONE)) * power_of_two(simd, rounded);
    }
    let half = (rounded - rounder).mul_add(x.all(T::HALF), rounder);
    (rest + x.all(T::ONE)) * power_of_two(simd, half) * power_of_two(simd, rounded - half + rounder)
}

/// `log(1 + x)`, for `x` from −½ to 1.
#[inline(always)]
pub fn log_one_plus<T: Lanes, S: Isa>(x: Vector<T, S>) -> Vector<T, S> {
    let s = x / (x + x.all(T::ONE + T::ONE));
    s * polynomial(s * s, T::LOG_SERIES)
}

#[inline(always)]
pub fn log<T: Lanes, S: Isa>(simd: S, x: Vector<T, S>) -> Vector<T, S> {
    let (zero, is_subnormal) = (x.all(T::ZERO), x.lt(x.all(T::LEAST_NORMAL)));
    let normal = is_subnormal.select(x * x.all(T::ONE / T::EPSILON), x);
    let mantissa = Vector::from_fn(simd, |lane| normal.lanes()[lane].split_exponent().0);
    let n = Vector::from_fn(simd, |lane| normal.lanes()[lane].split_exponent().1)
        + is_subnormal.select(x.all(T::EPSILON.split_exponent().1), zero);
    let rest = n.mul_add(x.all(T::LN_2_PARTS[1]), log_one_plus(mantissa - x.all(T::ONE)));
    let of_positive = x.lt(x.all(T::INFINITY)).select(n.mul_add(x.all(T::LN_2_PARTS[0]), rest), x);
    zero.lt(x).select(of_positive, x.eq(zero).select(x.all(-T::INFINITY), x.all(T::NAN)))
}

/// Horner's rule, highest power first.
#[inline(always)]
pub fn polynomial<T: Lanes, S: Isa>(x: Vector<T, S>, coefficients: &[T]) -> Vector<T, S> {
    let Some((&highest, others)) = coefficients.split_first() else { return x.all(T::ZERO) };
    let mut sum = x.all(highest);
    unroll!(for at in 0..SHORT_SERIES {
        if let Some(&coefficient) = others.get(at) {
            sum = sum.mul_add(x, x.all(coefficient));
        }
    });
    for &coefficient in others.get(SHORT_SERIES..).unwrap_or(&[]) {
        sum = sum.mul_add(x, x.all(coefficient));
    }
    sum
}
