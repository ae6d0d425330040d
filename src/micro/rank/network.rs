//! Sorts a lane of middling length with a bitonic network, a register of comparisons at a time.
//!
//! An entry is too wide for that, so the network sorts 32-bit words: as much of the key as fits
//! above the entry's position. The few entries that this leaves out of order are sorted afterwards.

use core::mem::MaybeUninit;

use pulp::bytemuck::{cast_slice, cast_slice_mut};

use super::entry::key_of;
use crate::hints::unroll;
use crate::micro::parts::{Isa, enter, word_order};

/// Shorter lanes would be mostly padding.
pub const LEAST_LEN: usize = 64;
/// Longer lanes would leave a word too few bits of its key.
const MOST_LEN: usize = 4096;

/// The registers that are sorted among themselves between a load and a store.
const HELD: usize = 8;

/// Aligned for the widest register.
#[repr(align(64))]
struct Words([MaybeUninit<u32>; MOST_LEN]);

/// The part of a key that the network sorts by.
#[derive(Clone, Copy)]
pub struct Coarse {
    least: u32,
    shift: u32,
}

impl Coarse {
    #[inline(always)]
    fn fitting(entries: &[u64], bits: u32) -> Self {
        let keys = entries.iter().map(|&entry| key_of(entry));
        let (least, most) = keys.fold((!0, 0), |(low, high), key| (key.min(low), key.max(high)));
        let range_bits = u32::BITS - most.wrapping_sub(least).leading_zeros();
        Self { least, shift: range_bits.saturating_sub(bits) }
    }

    #[inline(always)]
    fn key(self, entry: u64) -> u32 {
        key_of(entry).wrapping_sub(self.least).wrapping_shr(self.shift)
    }

    /// Calls `sort` with each run of entries that share a coarse key and are out of order.
    #[inline(always)]
    pub fn finish(self, mut entries: &mut [u64], mut sort: impl FnMut(&mut [u64])) {
        while self.shift > 0
            && let Some(at) = first_descent(entries)
            && let Some((before, after @ [first, ..])) = entries.split_at_checked(at)
        {
            let is_alike = |entry: &&u64| self.key(**entry) == self.key(*first);
            let start = at - before.iter().rev().take_while(is_alike).count();
            let end = at + after.iter().take_while(is_alike).count();
            let Some((done, rest)) = entries.split_at_mut_checked(end) else { return };
            sort(done.get_mut(start..).unwrap_or_default());
            entries = rest;
        }
    }
}

/// Where an entry first exceeds the next. Blocks without one are passed over with no branch inside.
#[inline(always)]
fn first_descent(entries: &[u64]) -> Option<usize> {
    const BLOCK: usize = 16;
    let mut at = 0;
    while let Some(block) = entries.get(at..)?.first_chunk::<{ BLOCK + 1 }>()
        && (0..BLOCK).fold(true, |rises, at| rises & (block[at] < block[at + 1]))
    {
        at += BLOCK;
    }
    Some(at + entries.get(at..)?.windows(2).position(|pair| pair[0] > pair[1])?)
}

/// Sorts `entries` stably by their coarse keys. Does nothing if they are more than [`MOST_LEN`]
/// or than `spare` holds.
#[inline(never)]
pub fn sort<S: Isa>(simd: S, entries: &mut [u64], spare: &mut [u64]) -> Option<Coarse> {
    enter!(simd, {
        let padded = entries.len().checked_next_power_of_two()?.max(HELD * S::U32_LANES);
        let mut buffer = Words([MaybeUninit::uninit(); MOST_LEN]);
        let (words, unsorted) = (buffer.0.get_mut(..padded)?, spare.get_mut(..entries.len())?);
        let position_bits = padded.trailing_zeros();
        let coarse = Coarse::fitting(entries, u32::BITS - position_bits);

        let (used, padding) = words.split_at_mut_checked(entries.len())?;
        for (at, ((word, copy), &entry)) in
            used.iter_mut().zip(&mut *unsorted).zip(&*entries).enumerate()
        {
            word.write(coarse.key(entry) << position_bits | at as u32);
            *copy = entry;
        }
        padding.fill(MaybeUninit::new(u32::MAX));
        // SAFETY: each word has just been written. They are aligned for any register, and
        // their number is a multiple of its lanes.
        let registers: &mut [S::u32s] = unsafe {
            core::slice::from_raw_parts_mut(words.as_mut_ptr().cast(), padded / S::U32_LANES)
        };
        // SAFETY: `padded` is a power of two, and at least `HELD` registers.
        unsafe { sort_words(simd, registers) };

        for (lane, entries) in entries.chunks_mut(registers.len().max(1)).enumerate() {
            for (entry, register) in entries.iter_mut().zip(&*registers) {
                let word: u32 = cast_slice(core::slice::from_ref(register))[lane % S::U32_LANES];
                // SAFETY: the padding sorts last, so this word holds the position of an entry.
                *entry = unsafe { *unsorted.get_unchecked(word as usize & (padded - 1)) };
            }
        }
        Some(coarse)
    })
}

/// The sorted order runs down lane 0 of all registers, then down lane 1, and so on. That way only
/// the last few merges compare across lanes.
///
/// # Safety
/// - The number of registers is a power of two, and at least [`HELD`].
#[inline(always)]
unsafe fn sort_words<S: Isa>(simd: S, registers: &mut [S::u32s]) {
    for held in registers.as_chunks_mut::<HELD>().0 {
        *held = sorted(simd, *held);
    }
    let mut size = 2 * HELD;
    while size <= registers.len() {
        for merged in registers.chunks_exact_mut(size) {
            let (front, back) = merged.split_at_mut(merged.len() / 2);
            for (low, high) in front.iter_mut().zip(back.iter_mut().rev()) {
                [*low, *high] = ordered(simd, *low, *high);
            }
        }
        // SAFETY: `size` is a power of two, and at most the number of registers.
        unsafe { untangle(simd, registers, size / 2) };
        size *= 2;
    }
    const LEVELS: usize = 4;
    unroll!(for level in 0..LEVELS {
        if 2 << level <= S::U32_LANES {
            merge_lanes(simd, registers, level);
            // SAFETY: the number of registers is a power of two.
            unsafe { untangle(simd, registers, registers.len()) };
        }
    });
}

#[inline(always)]
fn ordered<S: Isa>(simd: S, a: S::u32s, b: S::u32s) -> [S::u32s; 2] {
    [simd.min_u32s(a, b), simd.max_u32s(a, b)]
}

/// By Batcher's odd-even merges, which for eight take the fewest comparisons.
#[inline(always)]
fn sorted<S: Isa>(simd: S, mut held: [S::u32s; HELD]) -> [S::u32s; HELD] {
    macro_rules! compare {
        ($(($low:literal $high:literal))*) => {$(
            [held[$low], held[$high]] = ordered(simd, held[$low], held[$high]);
        )*};
    }
    compare!((0 1) (2 3) (0 2) (1 3) (1 2));
    compare!((4 5) (6 7) (4 6) (5 7) (5 6));
    compare!((0 4) (1 5) (2 6) (3 7) (2 4) (3 5) (1 2) (3 4) (5 6));
    held
}

/// The steps that cross lanes, in a merge of each `2 << level` of them.
#[inline(always)]
fn merge_lanes<S: Isa>(simd: S, registers: &mut [S::u32s], level: usize) {
    let mirror = word_order::<S>(|lane| lane ^ ((2 << level) - 1));
    let (front, back) = registers.split_at_mut(registers.len() / 2);
    for (first, last) in front.iter_mut().zip(back.iter_mut().rev()) {
        let [low, high] = ordered(simd, *first, simd.permute(*last, mirror));
        let mut pair = [
            by_lane_bit(simd, level, [low, high]),
            simd.permute(by_lane_bit(simd, level, [high, low]), mirror),
        ];
        for words in &mut pair {
            for bit in (0..level).rev() {
                let partners = simd.permute(*words, word_order::<S>(|lane| lane ^ (1 << bit)));
                *words = by_lane_bit(simd, bit, ordered(simd, *words, partners));
            }
        }
        [*first, *last] = pair;
    }
}

/// Each lane from the register that bit `bit` of the lane's number names.
#[inline(always)]
fn by_lane_bit<S: Isa>(simd: S, bit: usize, [if_clear, if_set]: [S::u32s; 2]) -> S::u32s {
    let mut bits = simd.splat_u32s(0);
    for (lane, slot) in cast_slice_mut(core::slice::from_mut(&mut bits)).iter_mut().enumerate() {
        *slot = lane as u32 >> bit & 1;
    }
    simd.select_u32s(simd.equal_u32s(bits, simd.splat_u32s(0)), if_clear, if_set)
}

/// Sorts each `size` registers, which must hold a bitonic sequence in each lane.
///
/// # Safety
/// - `size` is a power of two that divides the number of registers.
#[inline(always)]
unsafe fn untangle<S: Isa>(simd: S, registers: &mut [S::u32s], mut size: usize) {
    // SAFETY: `size` stays a power of two, and is split only into as many parts as it has.
    unsafe {
        while size >= HELD {
            size = split::<S, HELD>(simd, registers, size);
        }
        match size {
            4 => split::<S, 4>(simd, registers, 4),
            2 => split::<S, 2>(simd, registers, 2),
            _ => size,
        };
    }
}

/// Splits each bitonic sequence of `size` registers into `PARTS` bitonic ones, the least first.
/// Returns their size.
///
/// # Safety
/// - `PARTS` and `size` are powers of two. `PARTS` divides `size`, and that the number of registers.
#[inline(always)]
unsafe fn split<S: Isa, const PARTS: usize>(
    simd: S,
    registers: &mut [S::u32s],
    size: usize,
) -> usize {
    debug_assert!(size.is_power_of_two() && PARTS <= size && registers.len().is_multiple_of(size));
    let gap = size / PARTS;
    for group in 0..registers.len() / PARTS {
        let first = (group & (gap - 1)) + (group & !(gap - 1)) * PARTS;
        let mut held = [simd.splat_u32s(0); PARTS];
        // SAFETY: `first` lies in the first part of a whole sequence.
        unsafe {
            unroll!(for part in 0..PARTS {
                held[part] = *registers.get_unchecked(first + part * gap);
            });
            for distance in [4, 2, 1] {
                unroll!(for low in 0..PARTS {
                    if distance < PARTS && low & distance == 0 {
                        let high = (low + distance) % PARTS;
                        [held[low], held[high]] = ordered(simd, held[low], held[high]);
                    }
                });
            }
            unroll!(for part in 0..PARTS {
                *registers.get_unchecked_mut(first + part * gap) = held[part];
            });
        }
    }
    gap
}
