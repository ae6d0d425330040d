//! Ranks a long lane whose keys differ in few bits, such as a converter's samples, without sorting it.
//! Counting each key tells how many are less and how many equal, on which alone a rank depends.

use pulp::bytemuck::try_cast_slice_mut;

use super::lane::Order;
use crate::element::{Numeric, Real};
use crate::micro::cores::dispatch;
use crate::micro::parts::{Line, enter};
use crate::{Backend, RankMethod, RankOptions};

/// A shorter lane is sorted as fast.
const LEAST_LEN: usize = 1024;
/// How many keys are looked at before it may give up.
const BLOCK: usize = 256;

/// Writes average, least or greatest ranks. Returns false, having written only `scratch`, for another
/// method, for a lane with NaN, or if there would be more counts than twice its elements.
///
/// # Safety
/// - `x` starts `scratch.len()` neighbours, fewer than 2³², and `out` is writable for as many.
#[inline(never)]
pub unsafe fn write_by_histogram<X: Numeric, T: Real>(
    backend: Backend,
    x: *const X,
    out: Line<T>,
    options: RankOptions,
    scratch: &mut [u64],
) -> bool {
    let (len, order) = (scratch.len(), Order::new(options.direction, options.nan));
    let suits = matches!(options.method, RankMethod::Average | RankMethod::Min | RankMethod::Max);
    // Twice a rank must fit a count.
    if !suits || !(LEAST_LEN..1 << 31).contains(&len) {
        return false;
    }
    // SAFETY: these are the lane's elements.
    let x = unsafe { core::slice::from_raw_parts(x, len) };
    let Some((shift, buckets)) = dispatch!(backend, |simd| enter!(simd, digit_of(x, order))) else {
        return false;
    };
    let Some(counts) =
        try_cast_slice_mut::<u64, u32>(scratch).ok().and_then(|all| all.get_mut(..buckets))
    else {
        return false;
    };
    counts.fill(0);
    // The keys of a block are made in the lanes, and then looked up one by one.
    let mut block = [0u32; BLOCK];
    let mut each_block = |visit: &mut dyn FnMut(usize, &[u32])| {
        for (number, values) in x.chunks(BLOCK).enumerate() {
            let (slots, mask) = (&mut block, (buckets - 1) as u32);
            dispatch!(backend, |simd| enter!(simd, {
                for (slot, &value) in slots.iter_mut().zip(values) {
                    *slot = order.key(value) as u32 >> shift & mask;
                }
            }));
            visit(number * BLOCK, &block[..values.len().min(BLOCK)]);
        }
    };
    // SAFETY: a bucket is below their number, and `out` has an element for each of `x`.
    unsafe {
        each_block(&mut |_, block| {
            block.iter().for_each(|&at| *counts.get_unchecked_mut(at as usize) += 1)
        });
        let mut less = 0;
        for count in &mut *counts {
            let (least, most) = (less + 1, less + *count);
            less = most;
            *count = match options.method {
                RankMethod::Min => least.wrapping_add(least),
                RankMethod::Max => most + most,
                _ => least + most,
            };
        }
        each_block(&mut |first, block| {
            let (out, counts) = (out.skip(first), &*counts);
            for (index, &at) in block.iter().enumerate() {
                *out.at(index) = T::from_u32(*counts.get_unchecked(at as usize)) * T::HALF;
            }
        });
        for at in 0..if options.pct { len } else { 0 } {
            *out.at(at) = *out.at(at) / T::from_count(len);
        }
    }
    true
}

/// The lowest bit in which keys differ, and the values of the bits from there to the highest.
#[inline(always)]
fn digit_of<X: Numeric>(x: &[X], order: Order) -> Option<(u32, usize)> {
    let (first, mut varying, mut digit) = (order.key(*x.first()?) as u32, 0, (0, 1));
    for block in x.chunks(BLOCK) {
        for &value in block {
            varying |= if value.is_missing() { u32::MAX } else { order.key(value) as u32 ^ first };
        }
        let shift = varying.trailing_zeros() % u32::BITS;
        let buckets = 1u64 << (u32::BITS - (varying >> shift).leading_zeros());
        if buckets > 2 * x.len() as u64 {
            return None;
        }
        digit = (shift, buckets as usize);
    }
    Some(digit)
}
