//! The exponential of values up to 0, which is all that the activations and softmax need.

use super::{Isa, Lanes, Vector, unroll};

/// Of the series of `f64`, which has twelve terms.
const MOST_STEPS: usize = 5;

/// `2^n` and `exp(r) − 1`, where `x = n · ln 2 + r`. NaN goes through as the second.
#[inline(always)]
fn split<T: Lanes, S: Isa>(simd: S, x: Vector<T, S>) -> [Vector<T, S>; 2] {
    let least = x.all(T::LEAST_EXPONENT);
    let x = x.lt(least).select(least, x);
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
    // pulp has no 64-bit shift, but the compiler makes one of this.
    let power = Vector::from_fn(simd, |lane| rounded.lanes()[lane].power_of_two());
    [power, square.mul_add(odd.mul_add(r, even), r)]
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
