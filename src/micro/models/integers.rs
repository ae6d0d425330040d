//! A row of 16-bit or 8-bit integers times rows of weights. Every core gives the same bits.
//!
//! A row of weights is words: the bias, the shift, and its elements. A result that does not fit its
//! type sets a bit above the lowest 16 in what the call returns, and may then be anything. The compiler
//! keeps each sum within 32 bits. Others wrap, and on some cores set that bit too.

#![allow(
    unconditional_panic,
    clippy::out_of_bounds_indexing,
    reason = "in the steps that `unroll!` leaves out"
)]

use crate::Backend;
use crate::hints::unroll;
use crate::micro::dispatch;
use crate::micro::parts::{Isa, enter};
use crate::target::HAS_SIMD;

/// The words of a row before its elements.
pub const HEADER: usize = 2;
/// A row of at most so many inputs stays in registers.
pub const SHORT: usize = 16;

/// `i16` or `i8`.
pub trait Small: Copy + Into<i32> + pulp::bytemuck::Pod {
    /// The value's low bits.
    fn wrapped(value: i32) -> Self;
}

impl Small for i16 {
    #[inline(always)]
    fn wrapped(value: i32) -> Self {
        value as i16
    }
}

impl Small for i8 {
    #[inline(always)]
    fn wrapped(value: i32) -> Self {
        value as i8
    }
}

/// After a ReLU, a byte counts from -128, so that it has all its 8 bits.
///
/// # Safety
/// - `to` is writable.
#[inline(always)]
pub(super) unsafe fn finish<Y: Small, const RELU: bool>(sum: i32, shift: i32, to: *mut Y) -> u32 {
    let shifted = sum.wrapping_shr(shift as u32);
    let is_byte = size_of::<Y>() == 1;
    let value = if RELU { shifted.max(0) - if is_byte { 128 } else { 0 } } else { shifted };
    // SAFETY: it is writable.
    unsafe { *to = Y::wrapped(value) };
    match is_byte {
        true => u32::from(value.wrapping_add(128) as u32 > 255) << 16,
        false => value.wrapping_add(1 << 15) as u32,
    }
}

/// The 16-bit product of `PAIRS` pairs of inputs.
///
/// # Safety
/// - `PAIRS` is from 1 to half of [`SHORT`], and `x` has that many aligned words.
/// - `weights` has `outputs` rows, at least one, and `y` is writable for as many results.
#[inline(always)]
pub unsafe fn short_product<const PAIRS: usize, const RELU: bool>(
    x: *const i16,
    weights: *const i32,
    y: *mut i16,
    outputs: usize,
) -> u32 {
    debug_assert!((1..=SHORT / 2).contains(&PAIRS) && outputs > 0 && x.cast::<i32>().is_aligned());
    // SAFETY: each loop reads the pairs of `x`, and a row of weights for each output that it writes.
    unsafe {
        #[cfg(all(target_arch = "arm", any(feature = "dsp", feature = "helium")))]
        if cfg!(any(feature = "dsp", feature = "helium")) {
            return super::arm::short_product::<PAIRS, RELU>(x, weights, y, outputs);
        }
        let (mut inputs, mut row, mut to, mut excess) = ([[0; 2]; PAIRS], weights, y, 0);
        unroll!(for at in 0..PAIRS {
            inputs[at] = halves(*x.cast::<i32>().add(at))
        });
        while to != y.add(outputs) {
            let mut sum = *row;
            unroll!(for at in 0..PAIRS {
                sum = add_pair(sum, inputs[at], *row.add(HEADER + at))
            });
            excess |= finish::<i16, RELU>(sum, *row.add(1), to);
            (row, to) = (row.add(HEADER + PAIRS), to.add(1));
        }
        excess
    }
}

#[inline(always)]
fn halves(word: i32) -> [i32; 2] {
    [word as i16 as i32, word >> 16]
}

#[inline(always)]
fn add_pair(sum: i32, [first, second]: [i32; 2], weights: i32) -> i32 {
    let [low, high] = halves(weights);
    sum.wrapping_add(first * low).wrapping_add(second * high)
}

/// The product of any longer row. `shape` is the depth, with the outputs in its upper half.
///
/// # Safety
/// - The depth is a multiple of 8 and the outputs are one of 4. Neither is 0.
/// - `x` is aligned to a word and has the depth, `weights` has a row of it for each output, and `y`
///   is writable for the outputs.
#[inline(always)]
pub unsafe fn long_product<X: Small, W: Small, Y: Small, const RELU: bool>(
    x: *const X,
    weights: *const i32,
    y: *mut Y,
    shape: u32,
) -> u32 {
    let (depth, outputs) = (shape as u16 as usize, (shape >> 16) as usize);
    debug_assert!(depth > 0 && depth.is_multiple_of(8) && outputs > 0 && outputs.is_multiple_of(4));
    debug_assert!(x.cast::<i32>().is_aligned() && size_of::<W>() <= size_of::<X>());
    let words = HEADER + depth * size_of::<W>() / 4;
    // SAFETY: each loop reads the depth of `x`, and a row of `words` for each output that it writes.
    unsafe {
        #[cfg(all(target_arch = "arm", any(feature = "dsp", feature = "helium")))]
        if cfg!(any(feature = "dsp", feature = "helium")) {
            return super::arm::long_product::<X, W, Y, RELU>(x, weights, y, shape);
        }
        let backend = if HAS_SIMD { Backend::detect() } else { Backend::SCALAR };
        dispatch!(backend, |simd| enter!(simd, {
            let mut excess = 0;
            for first in (0..outputs / 2).map(|pair| 2 * pair) {
                let rows = [weights.add(first * words), weights.add((first + 1) * words)];
                let sums = two_dots::<_, X, W>(simd, x, rows, depth);
                unroll!(for at in 0..2 {
                    excess |= finish::<Y, RELU>(sums[at], *rows[at].add(1), y.add(first + at));
                });
            }
            excess
        }))
    }
}

/// Two sums are what the registers of a Cortex-M0 can hold.
///
/// # Safety
/// - `x` is aligned to a word, and it and both rows have `depth` elements, a multiple of 8.
#[inline(always)]
unsafe fn two_dots<S: Isa, X: Small, W: Small>(
    simd: S,
    x: *const X,
    rows: [*const i32; 2],
    depth: usize,
) -> [i32; 2] {
    // SAFETY: each load is a register or an element that ends within the depth.
    unsafe {
        let (mut sums, mut done) = ([*rows[0], *rows[1]], 0);
        let weights = [rows[0].add(HEADER).cast::<W>(), rows[1].add(HEADER).cast::<W>()];
        if const { !S::IS_SCALAR } {
            let (step, mut wide) = (size_of::<S::u32s>() / 2, [simd.splat_u32s(0); 2]);
            while done + step <= depth {
                let inputs = as_halves(simd, x.add(done));
                unroll!(for at in 0..2 {
                    let row = as_halves(simd, weights[at].add(done));
                    wide[at] = simd.add_products(wide[at], row, inputs);
                });
                done += step;
            }
            unroll!(for at in 0..2 {
                let lanes: &[i32] =
                    pulp::bytemuck::try_cast_slice(&wide[at..=at]).unwrap_or_default();
                sums[at] = lanes.iter().fold(sums[at], |sum, &lane| sum.wrapping_add(lane));
            });
        }
        while done < depth {
            unroll!(for pair in 0..4 {
                let inputs = two_of(x.add(done + 2 * pair));
                unroll!(for at in 0..2 {
                    let [low, high] = two_of(weights[at].add(done + 2 * pair));
                    sums[at] =
                        sums[at].wrapping_add(inputs[0] * low).wrapping_add(inputs[1] * high);
                });
            });
            done += 8;
        }
        sums
    }
}

/// A Cortex-M0 loads a word at a constant offset, and a signed half only at one in a register.
///
/// # Safety
/// - `from` has two elements, and is aligned for both together.
#[inline(always)]
unsafe fn two_of<T: Small>(from: *const T) -> [i32; 2] {
    // SAFETY: either way, just those two are read.
    unsafe {
        match size_of::<T>() {
            2 if !crate::target::HAS_LONG_PRODUCT => halves(*from.cast::<i32>()),
            _ => [(*from).into(), (*from.add(1)).into()],
        }
    }
}

/// # Safety
/// - `from` has as many elements as a register has halves.
#[inline(always)]
unsafe fn as_halves<S: Isa, T: Small>(simd: S, from: *const T) -> S::u32s {
    // SAFETY: either way, just those are read.
    unsafe {
        match size_of::<T>() {
            1 => simd.widen_bytes(from.cast()),
            _ => from.cast::<S::u32s>().read_unaligned(),
        }
    }
}
