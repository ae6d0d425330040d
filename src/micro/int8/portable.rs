//! The loops for any core. A core with its own has a module with these items, and these contracts.

use super::{BLOCK, ByteDots, FewEdges, Finish};
use crate::hints::unroll;
use crate::spec::int8::{Ratio, requantize};

pub const ROWS: usize = 1;

/// # Safety
/// - The job is valid.
#[inline(never)]
pub unsafe fn dots(job: &ByteDots) {
    for (row, pair) in (0..job.rows).flat_map(|row| (0..job.count / 2).map(move |pair| (row, pair)))
    {
        // SAFETY: the two rows of weights, their sums and the row of `x` are the job's.
        unsafe {
            let (x, weights) = (
                job.x.wrapping_offset(row as isize * job.x_step),
                job.weights.add(2 * pair * job.stride),
            );
            let sums = job.sums.add(row * BLOCK + 2 * pair).cast::<[i32; 2]>();
            *sums = *job.bias.add(2 * pair).cast();
            two_dots(x, weights, weights.add(job.stride), job.depth, &mut *sums);
        }
    }
}

/// One index serves all three rows, and two sums are what the registers of a Cortex-M0 can hold.
///
/// # Safety
/// - Each row has `len` elements.
#[inline(never)]
unsafe fn two_dots(
    x: *const i8,
    upper: *const i8,
    lower: *const i8,
    mut len: usize,
    sums: &mut [i32; 2],
) {
    let [mut first, mut second] = *sums;
    while len > 0 {
        len -= 1;
        // SAFETY: each row has this element.
        let [x, upper, lower] = unsafe {
            [i32::from(*x.add(len)), i32::from(*upper.add(len)), i32::from(*lower.add(len))]
        };
        (first, second) = (first.wrapping_add(x * upper), second.wrapping_add(x * lower));
    }
    *sums = [first, second];
}

/// # Safety
/// - The job is valid.
#[inline(never)]
pub unsafe fn finish(job: &Finish) {
    // SAFETY: the job is valid.
    unsafe { finish_within(job, job.clamp) }
}

/// # Safety
/// - The job is valid.
#[inline(always)]
pub unsafe fn finish_within(job: &Finish, [low, high]: [i32; 2]) {
    let Finish { sums, multipliers, exponents, out, len, zero_point, .. } = *job;
    for at in 0..len {
        // SAFETY: each array has this element.
        unsafe {
            let scaled = requantize(*sums.add(at), *multipliers.add(at), *exponents.add(at));
            *out.add(at) = scaled.wrapping_add(zero_point).min(high).max(low) as i8;
        }
    }
}

/// Does 16 columns, or returns false.
///
/// # Safety
/// - The job is valid for them.
#[inline(always)]
pub unsafe fn sum_sixteen(_: &FewEdges) -> bool {
    false
}

/// Does four columns, as pairs of bytes within a word.
///
/// # Safety
/// - The job is valid for them, and they are aligned in each row of `x`.
#[inline(never)]
pub unsafe fn sum_four(job: &FewEdges) {
    let (mut indptr, mut out) = (job.indptr, job.out.first);
    while indptr != job.last_end {
        let (mut all, mut odd) = (0u32, 0u32);
        // SAFETY: these are the next node's edges, and their rows have the columns, as has `out`.
        unsafe {
            let (mut source, end) =
                (job.sources.add(*indptr as usize), job.sources.add(*indptr.add(1) as usize));
            // Each byte is added as itself plus 128.
            let zero = (job.zero_points[0] + 128) * end.offset_from(source) as i32;
            while source != end {
                let word = u32::from_le(*job.x.at(*source as usize).cast::<u32>()) ^ 0x8080_8080;
                (all, odd, source) =
                    (all.wrapping_add(word), odd + (word >> 8 & 0x00ff_00ff), source.add(1));
            }
            let (even, Ratio { multiplier, shift }) = (all.wrapping_sub(odd << 8), job.ratio);
            let offset = ((2 * job.zero_points[1] + 1) << (shift - 1)) - zero * multiplier;
            unroll!(for at in 0..4 {
                let sum = (if at & 1 == 0 { even } else { odd }) >> (at / 2 * 16) & 0xffff;
                let scaled = (sum as i32 * multiplier + offset) >> shift;
                *out.add(at) =
                    if scaled as i8 as i32 == scaled { scaled } else { scaled >> 31 ^ 127 } as i8;
            });
            (indptr, out) = (indptr.add(1), out.wrapping_offset(job.out.step));
        }
    }
}

#[inline(always)]
pub fn greatest(values: &[u32], steps: bool) -> u32 {
    match values {
        [_, later @ ..] if steps => later
            .iter()
            .zip(values)
            .fold(0, |most, (next, value)| most.max(next.wrapping_sub(*value))),
        _ => values.iter().fold(0, |most, &value| most.max(value)),
    }
}

/// `sums += weight · row`.
///
/// # Safety
/// - Both have `len` elements, at least one, and `sums` is writable.
#[inline(always)]
pub unsafe fn add_row(sums: *mut i32, row: *const i8, weight: i32, len: usize) {
    for at in 0..len {
        // SAFETY: both have this element.
        unsafe { *sums.add(at) = (*sums.add(at)).wrapping_add(i32::from(*row.add(at)) * weight) };
    }
}
