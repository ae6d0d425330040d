//! The loops for Arm's DSP instructions, which multiply or add two 16-bit halves at once. They have
//! the contracts of `portable`.

use core::mem::MaybeUninit;

pub use super::portable::{add_row, greatest};
use super::{BLOCK, ByteDots, FewEdges, Finish, portable};
use crate::micro::parts::assembled;

pub const ROWS: usize = 2;
/// How much of each row of `x` is held as halves at once.
const DEPTH: usize = 64;

/// For each four of the depth: the even and the odd bytes of one row as halves, and then of the other.
#[repr(C)]
struct Halves {
    start: *const u32,
    weights: *const i8,
    stride: usize,
    end: *const u32,
    /// What the sums of each row start from.
    before: [*const i32; 2],
    sums: *mut i32,
    sums_end: *mut i32,
}

assembled!(dots_of_one_row(&Halves), "cortex-m33", "dsp_one_row.s");
assembled!(dots_of_two_rows(&Halves), "cortex-m33", "dsp_two_rows.s");
assembled!(sum_nodes(&FewEdges), "cortex-m33", "dsp_sums.s");
assembled!(widen_words(*const i8, usize, *mut u32), "cortex-m33", "dsp_widen.s");

#[inline(never)]
pub unsafe fn dots(job: &ByteDots) {
    let mut room = MaybeUninit::<[u32; DEPTH]>::uninit();
    let (start, mut before, mut done) = (room.as_mut_ptr().cast::<u32>(), [job.bias; 2], 0);
    // SAFETY: each part is some of the depth, of which `x` is read exactly and the weights in words.
    unsafe {
        if job.depth == 0 {
            return portable::dots(job);
        }
        while done < job.depth {
            let len = (job.depth - done).min(DEPTH);
            for row in 0..job.rows {
                widen(job.x.offset(row as isize * job.x_step).add(done), len, start.add(2 * row));
            }
            let (weights, end) = (job.weights.add(done), start.add((len + 3) & !3));
            let (stride, sums, sums_end) = (job.stride, job.sums, job.sums.add(job.count));
            let halves = &Halves { start, weights, stride, end, before, sums, sums_end };
            if job.rows == 1 {
                dots_of_one_row(halves)
            } else {
                dots_of_two_rows(halves)
            }
            (before, done) = ([sums.cast_const(), sums.add(BLOCK)], done + len);
        }
    }
}

/// # Safety
/// - `x` has `len` bytes, and `to` is writable for two of every four words, for as many.
#[inline(always)]
unsafe fn widen(x: *const i8, len: usize, to: *mut u32) {
    debug_assert!((1..=DEPTH).contains(&len));
    // Firmware may have the core trap unaligned loads, so only an aligned row goes by words.
    let in_words = if x.addr().is_multiple_of(4) { len & !3 } else { 0 };
    // SAFETY: the words, and then the bytes that are left, are those of `x`.
    unsafe {
        widen_words(x, in_words / 4, to);
        for at in in_words..(len + 3) & !3 {
            let half = if at < len { (*x.add(at)).into() } else { 0 };
            *to.add((at & !3) + (at & 1)).cast::<i16>().add(at >> 1 & 1) = half;
        }
    }
}

#[inline(never)]
pub unsafe fn finish(job: &Finish) {
    // SAFETY: the job is valid. The whole range, as after most layers, is one instruction.
    unsafe {
        match job.clamp {
            [-128, 127] => portable::finish_within(job, [-128, 127]),
            clamp => portable::finish_within(job, clamp),
        }
    }
}

#[inline(always)]
pub unsafe fn sum_sixteen(job: &FewEdges) -> bool {
    let is_aligned = (job.x.first.addr() | job.x.step as usize).is_multiple_of(4);
    if is_aligned {
        // SAFETY: the job is valid for 16 columns, which the loop loads as aligned words.
        unsafe { sum_nodes(job) };
    }
    is_aligned
}
