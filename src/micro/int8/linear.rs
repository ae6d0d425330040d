//! A packed layer, a block of sums at a time.

#![allow(clippy::needless_range_loop, reason = "the index names a register in several arrays")]

use core::mem::MaybeUninit;

use super::{BLOCK, ByteDots, Finish, ROWS, own};
use crate::micro::parts::{Isa, Line, enter};
use crate::spec::int8::Packed;
use crate::target::HAS_ROOM;

/// Where a layer's results go.
#[derive(Clone, Copy)]
pub enum Results {
    Bytes(Line<i8>),
    Sums(Line<i32>),
}

/// # Safety
/// - `x` has `rows` rows of the layer's inputs, and `out` as many writable ones of its `outputs`.
#[inline(always)]
pub unsafe fn linear<S: Isa>(
    simd: S,
    layer: &Packed,
    x: Line<i8>,
    [rows, outputs]: [usize; 2],
    out: Results,
) {
    let mut room = MaybeUninit::<[i32; ROWS * BLOCK]>::uninit();
    let (sums, stride) = (room.as_mut_ptr().cast::<i32>(), layer.inputs.next_multiple_of(4));
    // SAFETY: each block is some of the layer's outputs, which its arrays pad to a multiple of four,
    // and `dots` has written the sums that are then read.
    enter!(simd, unsafe {
        let mut first = 0;
        while first < outputs {
            let len = (outputs - first).min(BLOCK);
            let dots = &mut ByteDots {
                x: x.first,
                weights: layer.weights.add(first * stride),
                stride,
                depth: layer.inputs,
                bias: layer.bias.as_ptr().add(first),
                sums,
                count: (len + 3) & !3,
                rows: 0,
                x_step: x.step,
            };
            let finish = &mut Finish {
                sums,
                multipliers: layer.multipliers.add(first),
                exponents: layer.exponents.add(first),
                out: core::ptr::null_mut(),
                len,
                zero_point: layer.output.zero_point,
                clamp: [layer.clamp[0].into(), layer.clamp[1].into()],
            };
            let mut row = 0;
            while row < rows {
                (dots.x, dots.rows) = (x.at(row), (rows - row).min(ROWS));
                debug_assert!((1..=ROWS).contains(&dots.rows) && (4..=BLOCK).contains(&dots.count));
                debug_assert!(dots.stride == dots.depth.next_multiple_of(4));
                debug_assert!(dots.weights.addr().is_multiple_of(4) && finish.len > 0);
                if const { S::IS_SCALAR } {
                    own::dots(dots)
                } else {
                    wide_dots(simd, dots)
                }
                for within in 0..dots.rows {
                    finish.sums = sums.add(within * BLOCK);
                    match out {
                        Results::Sums(to) => to
                            .at(row + within)
                            .add(first)
                            .copy_from_nonoverlapping(finish.sums, len),
                        Results::Bytes(to) => {
                            finish.out = to.at(row + within).add(first);
                            if const { S::IS_SCALAR } {
                                own::finish(finish)
                            } else {
                                wide_finish(finish)
                            }
                        }
                    }
                }
                row += ROWS;
            }
            first += BLOCK;
        }
    })
}

/// With registers of 16-bit products. `x` is widened once, and its zeros hide what a last load takes
/// from beyond a row of weights.
///
/// # Safety
/// - The job is valid.
#[inline(always)]
unsafe fn wide_dots<S: Isa>(simd: S, job: &ByteDots) {
    const DEPTH: usize = if HAS_ROOM { 512 } else { 32 };
    let (step, mut room) =
        (size_of::<S::u32s>() / 2, MaybeUninit::<[[i16; DEPTH]; ROWS]>::uninit());
    let (wide, mut done) = (room.as_mut_ptr().cast::<i16>(), 0);
    // SAFETY: each part is some of the depth, of which `wide` has whole registers for all `ROWS`.
    unsafe {
        loop {
            let len = (job.depth - done).min(DEPTH);
            for row in 0..ROWS {
                let x = job
                    .x
                    .wrapping_offset(row.min(job.rows - 1) as isize * job.x_step)
                    .wrapping_add(done);
                let to = wide.add(row * DEPTH);
                to.add(len.saturating_sub(1) / step * step).write_bytes(0, step);
                (0..len).for_each(|at| *to.add(at) = (*x.add(at)).into());
            }
            for first in (0..job.count / 4).map(|group| 4 * group) {
                let weights =
                    Line::new(job.weights.add(first * job.stride + done), job.stride as isize);
                let before = |row| {
                    if done == 0 { job.bias.add(first) } else { job.sums.add(row * BLOCK + first) }
                };
                let keep = |row, new: [i32; 4]| {
                    let old = before(row).cast::<[i32; 4]>().read();
                    job.sums
                        .add(row * BLOCK + first)
                        .cast::<[i32; 4]>()
                        .write(core::array::from_fn(|at| old[at].wrapping_add(new[at])));
                };
                if S::REGISTER_COUNT >= 32 && job.rows > 2 {
                    let sums = tile::<S, 4>(simd, Line::new(wide, DEPTH as isize), weights, len);
                    for row in 0..ROWS {
                        keep(row, sums[row])
                    }
                    continue;
                }
                for row in (0..job.rows.div_ceil(2)).map(|pair| 2 * pair) {
                    let [upper, lower] = tile::<S, 2>(
                        simd,
                        Line::new(wide.add(row * DEPTH), DEPTH as isize),
                        weights,
                        len,
                    );
                    keep(row, upper);
                    keep(row + 1, lower);
                }
            }
            done += len;
            if done == job.depth {
                return;
            }
        }
    }
}

/// # Safety
/// - `R` rows of `x` and four of `weights` are readable for `len`, rounded up to a register of `i16`.
#[inline(always)]
unsafe fn tile<S: Isa, const R: usize>(
    simd: S,
    x: Line<i16>,
    weights: Line<i8>,
    len: usize,
) -> [[i32; 4]; R] {
    let (mut sums, mut at) = ([[simd.splat_u32s(0); 4]; R], 0);
    while at < len {
        for output in 0..4 {
            // SAFETY: both have a register from `at` on.
            unsafe {
                let wide = simd.widen_bytes(weights.at(output).add(at));
                for row in 0..R {
                    let x = x.at(row).add(at).cast::<S::u32s>().read_unaligned();
                    sums[row][output] = simd.add_products(sums[row][output], wide, x);
                }
            }
        }
        at += size_of::<S::u32s>() / 2;
    }
    let mut totals = [[0i32; 4]; R];
    for row in 0..R {
        let [a, b, c, d] = sums[row];
        let ([ab_even, ab_odd], [cd_even, cd_odd]) = (simd.unzip(1, a, b), simd.unzip(1, c, d));
        let [even, odd] =
            simd.unzip(1, simd.add_u32s(ab_even, ab_odd), simd.add_u32s(cd_even, cd_odd));
        let all = [simd.add_u32s(even, odd)];
        for quarter in pulp::bytemuck::try_cast_slice::<_, [i32; 4]>(&all).unwrap_or_default() {
            for at in 0..4 {
                totals[row][at] = totals[row][at].wrapping_add(quarter[at])
            }
        }
    }
    totals
}

/// `requantize` without a branch, which the compiler vectorises.
///
/// # Safety
/// - The job is valid.
#[inline(always)]
unsafe fn wide_finish(job: &Finish) {
    let Finish { sums, multipliers, exponents, out, len, zero_point, clamp: [low, high] } = *job;
    for at in 0..len {
        // SAFETY: each array has this element.
        let (sum, multiplier, exponent) =
            unsafe { (*sums.add(at), *multipliers.add(at), i32::from(*exponents.add(at))) };
        let (left, right) = (exponent.max(0) as u32, (-exponent).max(0) as u32);
        let sum = if exponent > 0 { sum.clamp(-(1 << 15), (1 << 15) - 1) } else { sum };
        let scaled =
            ((i64::from(sum.wrapping_shl(left)) * i64::from(multiplier) + (1 << 30)) >> 31) as i32;
        let size = (scaled.unsigned_abs().wrapping_add(1u32.wrapping_shl(right) >> 1))
            .wrapping_shr(right) as i32;
        let rounded = if scaled < 0 { size.wrapping_neg() } else { size };
        // SAFETY: so has `out`.
        unsafe { *out.add(at) = rounded.wrapping_add(zero_point).min(high).max(low) as i8 };
    }
}
