//! Layer normalisation of one lane, and its gradient.
//!
//! ```text
//! rough  = mean(x)
//! centre = mean(x − rough)          what the first mean rounded away
//! scale  = 1 / √(mean((x − rough)²) − centre² + ε)
//! ```

use super::parts::{CHAIN, Isa, Lanes, Line, Vector, carried, parts_of};
use crate::hints::unroll;

/// It is *valid* if each line has `len` elements, at least one, and `out` is writable and either `x` or
/// apart from the others. With SIMD, `out` steps by 1 and the others by 1 or 0.
#[derive(Clone, Copy)]
pub struct NormLane<T> {
    pub out: Line<T>,
    pub x: Line<T>,
    pub weight: Line<T>,
    /// The bias, or for the gradient that of the result.
    pub other: Line<T>,
    pub len: usize,
    pub epsilon: T,
}

/// Where a register starts, and how many lanes it has if not all.
type Part = (usize, Option<usize>);

impl<T: Lanes> NormLane<T> {
    /// Writes the results, or with `BACKWARD` the gradient of `x`.
    ///
    /// # Safety
    /// - The lane is valid.
    #[inline(always)]
    pub unsafe fn run<S: Isa, const BACKWARD: bool>(&self, simd: S) {
        let Self { out, x, weight, other, len, epsilon } = *self;
        let zero = Vector::<T, S>::zero(simd);
        // SAFETY: each part lies within the lines.
        unsafe {
            let [rough] = means(
                simd,
                len,
                #[inline(always)]
                |part| [load(simd, x, part)],
            );
            let [centre, square] = means(
                simd,
                len,
                #[inline(always)]
                |part| {
                    let near = load(simd, x, part) - rough;
                    [near, near * near]
                },
            );
            let variance = (square - centre * centre).clamp(T::ZERO, T::INFINITY);
            let scale = zero.all(T::ONE) / (variance + zero.all(epsilon)).sqrt();
            let [drift, slope] = match BACKWARD {
                true => means(
                    simd,
                    len,
                    #[inline(always)]
                    |part| {
                        let grad = load(simd, other, part) * load(simd, weight, part);
                        [grad, grad * ((load(simd, x, part) - rough - centre) * scale)]
                    },
                ),
                false => [zero; 2],
            };
            each_part::<T, S>(
                0,
                len,
                #[inline(always)]
                |part| {
                    let normal = (load(simd, x, part) - rough - centre) * scale;
                    let (weight, other) = (load(simd, weight, part), load(simd, other, part));
                    let result = match BACKWARD {
                        true => (other * weight - drift - normal * slope) * scale,
                        false => normal.mul_add(weight, other),
                    };
                    result.store(prefix::<T, S>(simd, part), out.at(part.0));
                },
            );
        }
    }
}

#[inline(always)]
fn prefix<T: Lanes, S: Isa>(simd: S, (_, lanes): Part) -> Option<S::Prefix> {
    Some(Vector::<T, S>::prefix(simd, lanes?))
}

/// # Safety
/// - The line has the elements of `part`. With SIMD, it steps by 1 or 0.
#[inline(always)]
unsafe fn load<T: Lanes, S: Isa>(simd: S, line: Line<T>, part: Part) -> Vector<T, S> {
    // SAFETY: either way, only those elements are read.
    unsafe {
        if S::IS_SCALAR || line.step == 0 {
            Vector::splat(simd, *line.at(part.0))
        } else {
            Vector::load(simd, prefix::<T, S>(simd, part), line.first.add(part.0))
        }
    }
}

#[inline(always)]
fn each_part<T: Lanes, S: Isa>(mut at: usize, end: usize, mut visit: impl FnMut(Part)) {
    while end - at >= Vector::<T, S>::LANES {
        visit((at, None));
        at += Vector::<T, S>::LANES;
    }
    if !S::IS_SCALAR && at < end {
        visit((at, Some(end - at)));
    }
}

/// The mean of each of the terms over `len` elements, in every lane.
#[inline(always)]
fn means<T: Lanes, S: Isa, const K: usize>(
    simd: S,
    len: usize,
    terms: impl Fn(Part) -> [Vector<T, S>; K],
) -> [Vector<T, S>; K] {
    let zero = Vector::<T, S>::zero(simd);
    let (mut totals, mut parts) = ([zero; K], [zero; K]);
    for chain in parts_of(0..len, CHAIN * Vector::<T, S>::LANES) {
        each_part::<T, S>(
            chain.start,
            chain.end,
            #[inline(always)]
            |part| {
                let terms = terms(part);
                unroll!(for index in 0..K {
                    let term = match part.1 {
                        Some(lanes) => terms[index].first_lanes_or(lanes, T::ZERO),
                        None => terms[index],
                    };
                    parts[index] = parts[index] + term;
                });
            },
        );
        if chain.end < len {
            unroll!(for index in 0..K {
                [totals[index], parts[index]] = carried(totals[index], parts[index]);
            });
        }
    }
    unroll!(for index in 0..K {
        totals[index] = zero.all((totals[index] + parts[index]).sum() / T::from_count(len));
    });
    totals
}
