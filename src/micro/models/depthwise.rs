//! Products that take each channel on its own, over the rows that a window covers.
//!
//! ```text
//! for each block of 8 channels:             weights: [8 biases, for integers 8 shifts, 8 for each tap]
//!     sums = biases
//!     for each tap:  sums += x[starts[tap] + block · 8 ..] · the tap's weights
//! ```
//!
//! The caller lists where each tap's row starts, so that padding, dilation and rings cost nothing here.

use super::integers::finish;
use crate::Backend;
use crate::hints::unroll;
use crate::micro::dispatch;
use crate::micro::parts::{Isa, Vector, enter};
use crate::target::HAS_SIMD;

/// The channels of a block.
pub const CHANNELS: usize = 8;

/// `f32`, or `i16` with weights in words.
pub trait Channel: Copy + pulp::bytemuck::Pod {
    /// What its weights are packed in.
    type Word;
    /// The words of a block before its taps, and those of each tap.
    const WORDS: [usize; 2];

    /// One block. It returns what `depthwise` does.
    ///
    /// # Safety
    /// - From each of `starts` on, `x` has a block's channels. `y` is writable for as many.
    /// - `weights` has a block's words for so many taps.
    #[doc(hidden)]
    unsafe fn block<S: Isa, const RELU: bool>(
        simd: S,
        x: *const Self,
        starts: &[u32],
        weights: *const Self::Word,
        y: *mut Self,
    ) -> u32;
}

impl Channel for f32 {
    type Word = f32;
    const WORDS: [usize; 2] = [CHANNELS, CHANNELS];

    #[inline(always)]
    unsafe fn block<S: Isa, const RELU: bool>(
        simd: S,
        x: *const f32,
        starts: &[u32],
        mut weights: *const f32,
        y: *mut f32,
    ) -> u32 {
        let lanes = Vector::<f32, S>::LANES;
        let prefix = (lanes > CHANNELS).then(|| Vector::<f32, S>::prefix(simd, CHANNELS));
        let mut sums = [Vector::<f32, S>::zero(simd); CHANNELS];
        // SAFETY: each register is cut to the block's channels, in a row of `x`, `y` or the weights.
        unsafe {
            unroll!(for at in 0..8 {
                if at * lanes < CHANNELS {
                    sums[at] = Vector::load(simd, prefix, weights.add(at * lanes));
                }
            });
            for &start in starts {
                weights = weights.add(CHANNELS);
                unroll!(for at in 0..8 {
                    if at * lanes < CHANNELS {
                        let row = Vector::load(simd, prefix, x.add(start as usize + at * lanes));
                        let factors = Vector::load(simd, prefix, weights.add(at * lanes));
                        sums[at] = row.mul_add(factors, sums[at]);
                    }
                });
            }
            unroll!(for at in 0..8 {
                if at * lanes < CHANNELS {
                    sums[at].store(prefix, y.add(at * lanes));
                }
            });
        }
        0
    }
}

impl Channel for i16 {
    type Word = i32;
    const WORDS: [usize; 2] = [2 * CHANNELS, CHANNELS / 2];

    /// pulp has no widening product of single halves. Arrays of a block become one in registers.
    #[inline(always)]
    unsafe fn block<S: Isa, const RELU: bool>(
        _: S,
        x: *const i16,
        starts: &[u32],
        weights: *const i32,
        y: *mut i16,
    ) -> u32 {
        // SAFETY: each array is a block's channels, in a row of `x`, `y` or the weights.
        unsafe {
            let [mut sums, shifts] = *weights.cast::<[[i32; CHANNELS]; 2]>();
            let mut factors = weights.add(2 * CHANNELS).cast::<[i16; CHANNELS]>();
            for &start in starts {
                let row = &*x.add(start as usize).cast::<[i16; CHANNELS]>();
                unroll!(for at in 0..8 {
                    sums[at] = sums[at].wrapping_add(row[at] as i32 * (*factors)[at] as i32);
                });
                factors = factors.add(1);
            }
            let mut excess = 0;
            unroll!(for at in 0..8 {
                excess |= finish::<i16, RELU>(sums[at], shifts[at], y.add(at));
            });
            excess
        }
    }
}

/// `shape` is the taps, with the channels in its upper half. Only integers take `RELU`, and a bit
/// above the lowest 16 of what they return is set if a result does not fit.
///
/// # Safety
/// - There is a tap, and the channels are a positive multiple of [`CHANNELS`].
/// - `starts` has the taps. From each on, `x` is aligned to a word and has the channels.
/// - `weights` has the words of each block, and `y` is writable for the channels.
#[inline(always)]
pub unsafe fn depthwise<T: Channel, const RELU: bool>(
    x: *const T,
    starts: *const u32,
    weights: *const T::Word,
    y: *mut T,
    shape: u32,
) -> u32 {
    let (taps, channels) = (shape as u16 as usize, (shape >> 16) as usize);
    debug_assert!(taps > 0 && channels > 0 && channels.is_multiple_of(CHANNELS));
    debug_assert!(x.cast::<u32>().is_aligned() && (size_of::<T>() == 2 || !RELU));
    // SAFETY: each block takes its own channels of the rows, and its own words of the weights.
    unsafe {
        #[cfg(all(target_arch = "arm", any(feature = "dsp", feature = "helium")))]
        if cfg!(feature = "helium") || size_of::<T>() == 2 {
            return super::arm::depthwise::<T, RELU>(x, starts, weights.cast(), y, shape);
        }
        let starts = core::slice::from_raw_parts(starts, taps);
        let backend = if HAS_SIMD { Backend::detect() } else { Backend::SCALAR };
        dispatch!(backend, |simd| enter!(simd, {
            let mut excess = 0;
            for block in 0..channels / CHANNELS {
                let (first, own) = (block * CHANNELS, block * (T::WORDS[0] + taps * T::WORDS[1]));
                excess |=
                    T::block::<_, RELU>(simd, x.add(first), starts, weights.add(own), y.add(first));
            }
            excess
        }))
    }
}
