//! A row of floats times blocks of weights.

use crate::Backend;
use crate::micro::dispatch;
use crate::micro::parts::*;
use crate::target::HAS_SIMD;

/// The outputs of a whole block.
pub const BLOCK: usize = 16;

/// Whether a ReLU leaves something of it. NaN of either sign stays.
#[inline(always)]
fn survives(x: f32) -> bool {
    x.to_bits() as i32 > 0 || x.to_bits() > f32::NEG_INFINITY.to_bits()
}

/// With `RELU`, the inputs go through one, and the weights must be finite.
///
/// # Safety
/// - `N` is from 1 to [`BLOCK`]. `blocks` is at least 1, and is 1 without `BLOCKS`, which needs
///   whole ones.
/// - `x` has `depth` elements, at least one, and `weights` has `(depth + 1) · N` for each block.
/// - `y` is writable for `N` for each block.
#[inline(always)]
pub unsafe fn float_product<const N: usize, const BLOCKS: bool, const RELU: bool>(
    x: *const f32,
    depth: usize,
    weights: *const f32,
    y: *mut f32,
    blocks: usize,
) {
    debug_assert!(
        (1..=BLOCK).contains(&N) && depth > 0 && if BLOCKS { N == BLOCK } else { blocks == 1 }
    );
    debug_assert!(blocks > 0 && x.is_aligned() && weights.is_aligned() && y.is_aligned());
    // SAFETY: each loop reads `depth` inputs, and for each block its own weights and outputs.
    unsafe {
        #[cfg(all(target_arch = "arm", any(target_abi = "eabihf", feature = "fpu")))]
        if crate::target::HAS_VFP {
            return super::arm::float_product::<N, BLOCKS, RELU>(x, depth, weights, y, blocks);
        }
        if !HAS_SIMD {
            let (mut weights, mut y) = (weights, y);
            for _ in 0..blocks {
                one_by_one::<N, RELU>(x, depth, weights, y);
                (weights, y) = (weights.add((depth + 1) * N), y.add(N));
            }
            return;
        }
        dispatch!(Backend::detect(), |simd| enter!(simd, {
            for block in 0..blocks {
                let weights = weights.add(block * (depth + 1) * N);
                in_vectors::<_, N, RELU>(simd, x, depth, weights, y.add(block * N));
            }
        }))
    }
}

/// Without an FPU a product is a call, so skipping one is worth most here.
///
/// # Safety
/// - `x` has `depth` elements and `weights` `(depth + 1) · N`, and `y` is writable for `N`.
#[inline(always)]
unsafe fn one_by_one<const N: usize, const RELU: bool>(
    x: *const f32,
    depth: usize,
    weights: *const f32,
    y: *mut f32,
) {
    // SAFETY: the bias and each input's row are `N` of the weights.
    unsafe {
        let (rows, mut sums) = (weights.cast::<[f32; N]>(), [0.0; N]);
        each_output::<N>(
            #[inline(always)]
            |at| sums[at] = (*rows)[at],
        );
        for input in 0..depth {
            let (factor, row) = (*x.add(input), &*rows.add(input + 1));
            if !RELU || survives(factor) {
                each_output::<N>(
                    #[inline(always)]
                    |at| sums[at] += factor * row[at],
                );
            }
        }
        each_output::<N>(
            #[inline(always)]
            |at| *y.add(at) = sums[at],
        );
    }
}

#[inline(always)]
fn each_output<const N: usize>(mut step: impl FnMut(usize)) {
    unroll!(for half in 0..2 {
        unroll!(for at in 0..8 {
            if 8 * half + at < N {
                step(8 * half + at)
            }
        });
    });
}

/// A branch for each input would be mispredicted, so zeros are multiplied too. The inputs take turns
/// among several sums, which hides the latency of an addition.
///
/// # Safety
/// - `x` has `depth` elements and `weights` `(depth + 1) · N`, and `y` is writable for `N`.
#[inline(always)]
unsafe fn in_vectors<S: Isa, const N: usize, const RELU: bool>(
    simd: S,
    x: *const f32,
    depth: usize,
    weights: *const f32,
    y: *mut f32,
) {
    const TURNS: usize = 4;
    let (lanes, zero) = (Vector::<f32, S>::LANES, Vector::<f32, S>::zero(simd));
    // SAFETY: each register is cut to the `N` columns of a row, of which there are `depth + 1`.
    unsafe {
        if const { S::IS_SCALAR } {
            return one_by_one::<N, RELU>(x, depth, weights, y);
        }
        let last = (!N.is_multiple_of(lanes)).then(|| Vector::<f32, S>::prefix(simd, N % lanes));
        let mut sums = [[zero; BLOCK / 4]; TURNS];
        let (whole, mut first) = (depth - depth % TURNS, 0);
        while first < whole {
            for (turn, sums) in sums.iter_mut().enumerate() {
                let row = weights.add((first + turn + 1) * N);
                add_row::<S, N, RELU>(sums, zero.all(*x.add(first + turn)), row, last);
            }
            first += TURNS;
        }
        for input in whole..depth {
            let row = weights.add((input + 1) * N);
            add_row::<S, N, RELU>(&mut sums[0], zero.all(*x.add(input)), row, last);
        }
        let [a, b, c, d] = sums;
        for at in 0..N.div_ceil(lanes).min(a.len()) {
            let prefix = last.filter(|_| (at + 1) * lanes > N);
            let bias = Vector::load(simd, prefix, weights.add(at * lanes));
            ((a[at] + b[at]) + (c[at] + (d[at] + bias))).store(prefix, y.add(at * lanes));
        }
    }
}

/// # Safety
/// - `row` has `N` elements, and `last` is the prefix of those in a register that they do not fill.
#[inline(always)]
unsafe fn add_row<S: Isa, const N: usize, const RELU: bool>(
    sums: &mut [Vector<f32, S>; BLOCK / 4],
    factor: Vector<f32, S>,
    row: *const f32,
    last: Option<S::Prefix>,
) {
    let (lanes, zero) = (Vector::<f32, S>::LANES, factor.all(0.0));
    let factor = if RELU { factor.lt(zero).select(zero, factor) } else { factor };
    for (at, sum) in sums.iter_mut().enumerate().take(N.div_ceil(lanes)) {
        let prefix = last.filter(|_| (at + 1) * lanes > N);
        // SAFETY: the register is cut to what is left of the row.
        *sum =
            unsafe { Vector::load(factor.simd, prefix, row.add(at * lanes)) }.mul_add(factor, *sum);
    }
}

/// With the FPU's instruction, where there is one.
#[inline]
pub fn sqrt(x: f32) -> f32 {
    #[cfg(all(target_arch = "arm", any(target_abi = "eabihf", feature = "fpu")))]
    if crate::target::HAS_VFP {
        return super::arm::square_root(x);
    }
    libm::sqrtf(x)
}
