//! A row of floats times blocks of weights.

use crate::Backend;
use crate::hints::unroll;
use crate::micro::dispatch;
use crate::micro::parts::{Isa, Vector, enter};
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
            let (step, mut block) = ((depth + 1) * N, 0);
            while BLOCKS && block + 2 <= blocks {
                in_vectors::<_, N, RELU, 2>(
                    simd,
                    x,
                    depth,
                    weights.add(block * step),
                    y.add(block * N),
                );
                block += 2;
            }
            if block < blocks {
                in_vectors::<_, N, RELU, 1>(
                    simd,
                    x,
                    depth,
                    weights.add(block * step),
                    y.add(block * N),
                );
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

/// The sums of one block.
type Sums<S> = [Vector<f32, S>; BLOCK / 4];

/// `K` blocks share each input. A branch for each would be mispredicted, so zeros are multiplied too,
/// but for a whole run of them in a long row, such as a bag of words has. The inputs take turns among
/// several sums, which hides the latency of an addition.
///
/// # Safety
/// - `x` has `depth` elements and `weights` `K · (depth + 1) · N`, and `y` is writable for `K · N`.
#[inline(always)]
unsafe fn in_vectors<S: Isa, const N: usize, const RELU: bool, const K: usize>(
    simd: S,
    x: *const f32,
    depth: usize,
    weights: *const f32,
    y: *mut f32,
) {
    const RUN: usize = 8;
    const LONG: usize = 128;
    let (lanes, zero) = (Vector::<f32, S>::LANES, Vector::<f32, S>::zero(simd));
    let (step, turns) = ((depth + 1) * N, if K * N > 2 * lanes { 2 } else { 4 });
    // SAFETY: each register is cut to the `N` columns of a row, of which a block has `depth + 1`. A run
    // ends within `depth`.
    unsafe {
        if const { S::IS_SCALAR } {
            return (0..K).for_each(|k| {
                one_by_one::<N, RELU>(x, depth, weights.add(k * step), y.add(k * N))
            });
        }
        let last = (!N.is_multiple_of(lanes)).then(|| Vector::<f32, S>::prefix(simd, N % lanes));
        let mut sums = [[[zero; BLOCK / 4]; K]; 4];
        let (whole, mut first) = (depth - depth % RUN, 0);
        while first < whole {
            if depth < LONG || x.add(first).cast::<[u32; RUN]>().read() != [0; RUN] {
                unroll!(for at in 0..8 {
                    let (factor, row) =
                        (zero.all(*x.add(first + at)), weights.add((first + at + 1) * N));
                    add_row::<S, N, RELU, K>(&mut sums[at % turns], factor, row, step, last);
                });
            }
            first += RUN;
        }
        for at in whole..depth {
            add_row::<S, N, RELU, K>(
                &mut sums[0],
                zero.all(*x.add(at)),
                weights.add((at + 1) * N),
                step,
                last,
            );
        }
        let [a, b, c, d] = sums;
        for k in 0..K {
            for at in 0..N.div_ceil(lanes).min(BLOCK / 4) {
                let prefix = last.filter(|_| (at + 1) * lanes > N);
                let bias = Vector::load(simd, prefix, weights.add(k * step + at * lanes));
                let rest = if turns > 2 { c[k][at] + (d[k][at] + bias) } else { bias };
                ((a[k][at] + b[k][at]) + rest).store(prefix, y.add(k * N + at * lanes));
            }
        }
    }
}

/// # Safety
/// - `row` has `N` elements, and so have those at each `step` for the other blocks.
/// - `last` is the prefix of those in a register that they do not fill.
#[inline(always)]
unsafe fn add_row<S: Isa, const N: usize, const RELU: bool, const K: usize>(
    sums: &mut [Sums<S>; K],
    factor: Vector<f32, S>,
    row: *const f32,
    step: usize,
    last: Option<S::Prefix>,
) {
    let lanes = Vector::<f32, S>::LANES;
    let factor = if RELU { factor.raised_to(factor.all(0.0)) } else { factor };
    for (k, sums) in sums.iter_mut().enumerate() {
        for (at, sum) in sums.iter_mut().enumerate().take(N.div_ceil(lanes)) {
            let prefix = last.filter(|_| (at + 1) * lanes > N);
            // SAFETY: the register is cut to what is left of the row.
            let weights =
                unsafe { Vector::load(factor.simd, prefix, row.add(k * step + at * lanes)) };
            *sum = weights.mul_add(factor, *sum);
        }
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
