//! A stable radix sort of entries by their keys, lowest digit first.
//!
//! Checked indexing would make it up to a quarter slower.

use pulp::bytemuck::try_cast_slice_mut;

use super::entry::{PREFETCH_FROM_LEN, key_of};
use crate::micro::parts::*;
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
pub fn sort<S: Isa>(simd: S, entries: &mut [u64], spare: &mut [u64], mut varying: u32) -> bool {
    let bits = digit_bits(entries.len());
    let Some((other, counts)) = spare.split_at_mut_checked(entries.len()) else { return false };
    let Some(Ok(counts)) = counts.get_mut(..1 << bits).map(try_cast_slice_mut::<u64, u32>) else {
        return false;
    };
    let (mut starts, mut next_counts) = counts.split_at_mut(counts.len() / 2);
    let mask = (1 << bits) - 1;
    let digit = |entry: u64, shift: u32| (key_of(entry).wrapping_shr(shift) & mask) as usize;

    let (mut from, mut to, mut is_in_spare) = (entries, other, false);
    let (mut is_counted, prefetches) = (false, !S::IS_SCALAR && from.len() >= PREFETCH_FROM_LEN);
    while varying != 0 {
        let shift = varying.trailing_zeros();
        varying &= !(mask << shift);
        let next_shift = varying.trailing_zeros();
        // SAFETY: a digit is below `1 << bits`, the length of each histogram. The counts add up to
        // the number of entries, so the slots handed out are below it.
        unsafe {
            if !is_counted {
                starts.fill(0);
                for &entry in &*from {
                    *starts.get_unchecked_mut(digit(entry, shift)) += 1;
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
            for &entry in &*from {
                let start = starts.get_unchecked_mut(digit(entry, shift));
                let slot = to.as_mut_ptr().add(*start as usize);
                *start += 1;
                *slot = entry;
                if prefetches {
                    simd.prefetch(slot.cast::<u8>().wrapping_add(CACHE_LINE), Cache::Second);
                }
                if is_counted {
                    *next_counts.get_unchecked_mut(digit(entry, next_shift)) += 1;
                }
            }
        }
        (from, to, is_in_spare) = (to, from, !is_in_spare);
        (starts, next_counts) = (next_counts, starts);
    }
    if is_in_spare {
        to.iter_mut().zip(&*from).for_each(|(slot, &entry)| *slot = entry);
    }
    true
}
