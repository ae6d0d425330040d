//! A stable radix sort of entries by their keys, lowest digit first.
//!
//! Checked indexing would make it up to a quarter slower.

use core::iter::successors;
use core::mem::take;

use pulp::bytemuck::try_cast_slice_mut;

use super::entry::{PREFETCH_FROM_LEN, key_of};
use crate::hints::{Cache, prefetch};
use crate::target::{CACHE_LINE, HAS_CACHES};

/// Shorter lanes would spend their time on the histogram.
pub const LEAST_LEN: usize = 64;

/// Lanes from this length on take digits of 11 bits rather than 8.
const LONG_LEN: usize = 2048;

/// A second array of entries, and two histograms of `u32`.
pub const fn spare_len(len: usize) -> usize {
    match len {
        ..LEAST_LEN => 0,
        _ => len.saturating_add(1 << digit_bits(len)),
    }
}

const fn digit_bits(len: usize) -> u32 {
    if len < LONG_LEN { 8 } else { 11 }
}

/// Returns false, having done nothing, if `spare` is too short. `varying` has a bit set wherever
/// two keys differ.
#[inline(always)]
pub fn sort(entries: &mut [u64], spare: &mut [u64], mut varying: u32) -> bool {
    let bits = digit_bits(entries.len());
    let Some((other, counts)) = spare.split_at_mut_checked(entries.len()) else { return false };
    let Some(Ok(counts)) = counts.get_mut(..1 << bits).map(try_cast_slice_mut::<u64, u32>) else {
        return false;
    };
    let (mut starts, mut next_counts) = counts.split_at_mut(counts.len() / 2);
    let mask = (1u32 << bits) - 1;

    let (mut from, mut to) = (entries, other);
    let (mut is_counted, prefetches) = (false, HAS_CACHES && from.len() >= PREFETCH_FROM_LEN);
    // An odd number of passes starts from a copy, which the first count makes in passing.
    let later_digits = |&left: &u32| Some(left & !mask.wrapping_shl(left.trailing_zeros()));
    let mut copies =
        successors(Some(varying), later_digits).take_while(|&left| left != 0).count() % 2 == 1;
    while varying != 0 {
        let shift = varying.trailing_zeros();
        varying &= !(mask << shift);
        let next_shift = varying.trailing_zeros();
        // SAFETY: a digit is below `1 << bits`, the length of each histogram. The counts add up to
        // the number of entries, so the slots handed out are below it.
        unsafe {
            if !is_counted {
                starts.fill(0);
                let mut count = |entry| *starts.get_unchecked_mut(digit(entry, shift, mask)) += 1;
                if take(&mut copies) {
                    for (&entry, copy) in from.iter().zip(&mut *to) {
                        count(entry);
                        *copy = entry;
                    }
                    (from, to) = (to, from);
                } else {
                    from.iter().copied().for_each(count);
                }
            }
            let mut total = 0;
            for start in &mut *starts {
                (*start, total) = (total, total + *start);
            }
            // A wide core counts the next digit for free while it waits for these stores.
            is_counted = HAS_CACHES && varying != 0;
            if is_counted {
                next_counts.fill(0);
            }
            let pass = RadixPass {
                shifts: [shift, next_shift],
                mask,
                starts: &mut *starts,
                next_counts: &mut *next_counts,
            };
            match (is_counted, prefetches) {
                (true, true) => pass.scatter::<true, true>(from, to),
                (true, false) => pass.scatter::<true, false>(from, to),
                (false, true) => pass.scatter::<false, true>(from, to),
                (false, false) => pass.scatter::<false, false>(from, to),
            }
        }
        (from, to) = (to, from);
        (starts, next_counts) = (next_counts, starts);
    }
    true
}

#[inline(always)]
fn digit(entry: u64, shift: u32, mask: u32) -> usize {
    (key_of(entry).wrapping_shr(shift) & mask) as usize
}

struct RadixPass<'a> {
    /// Of this digit, and of the next.
    shifts: [u32; 2],
    mask: u32,
    starts: &'a mut [u32],
    next_counts: &'a mut [u32],
}

impl RadixPass<'_> {
    /// # Safety
    /// - Both histograms have an entry for each digit, and `starts` leaves room in `to` for all of `from`.
    #[inline(always)]
    unsafe fn scatter<const COUNTS: bool, const PREFETCHES: bool>(
        self,
        from: &[u64],
        to: &mut [u64],
    ) {
        let Self { shifts: [shift, next_shift], mask, starts, next_counts } = self;
        for &entry in from {
            // SAFETY: each digit has its entries, and no start passes the end of its room.
            unsafe {
                let start = starts.get_unchecked_mut(digit(entry, shift, mask));
                let slot = to.as_mut_ptr().add(*start as usize);
                *start += 1;
                *slot = entry;
                if PREFETCHES {
                    prefetch(slot.cast::<u8>().wrapping_add(CACHE_LINE), Cache::Second);
                }
                if COUNTS {
                    *next_counts.get_unchecked_mut(digit(entry, next_shift, mask)) += 1;
                }
            }
        }
    }
}
