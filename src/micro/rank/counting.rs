//! Sorts a short lane without a branch, by counting for each key how many are less.

#![allow(clippy::needless_range_loop, reason = "the index names a register in several arrays")]

use core::hint::black_box;
use core::mem::MaybeUninit;

use super::entry::key_of;
use crate::micro::parts::Isa;
use crate::target::MAX_WORDS;

/// The longest lane of any backend.
const CAPACITY: usize = 256;

/// AVX2 compares only signed integers, so keys are counted with this bit flipped.
pub const SIGN: u32 = 1 << 31;

/// The work is quadratic, so the length at which it stops paying grows with the registers.
pub const fn most_len(lanes: usize) -> usize {
    if lanes == 1 { 0 } else { CAPACITY * lanes / 16 }
}

/// Entries with equal keys keep their order. Lanes longer than [`most_len`] are left unsorted.
#[inline(always)]
pub fn sort<S: Isa>(simd: S, entries: &mut [u64]) {
    let len = entries.len().min(most_len(S::U32_LANES));
    let mut buffers = MaybeUninit::<(
        [u32; CAPACITY + MAX_WORDS],
        [u32; CAPACITY + MAX_WORDS],
        [u64; CAPACITY],
    )>::uninit();
    // SAFETY: each buffer is written for `len` entries, and `keys` for a register more, before it
    // is read. `less` is below `len`; entries that share it are a tie group, which starts there.
    unsafe {
        let buffers = buffers.as_mut_ptr();
        let (keys, less) =
            ((&raw mut (*buffers).0).cast::<u32>(), (&raw mut (*buffers).1).cast::<u32>());
        let unsorted = (&raw mut (*buffers).2).cast::<u64>();
        keys.add(len).cast::<S::u32s>().write_unaligned(simd.splat_u32s(0));
        for (at, &entry) in entries.iter().enumerate().take(len) {
            keys.add(at).write(key_of(entry) ^ SIGN);
            unsorted.add(at).write(entry);
        }
        count_less(simd, keys, less, len);

        keys.write_bytes(0, len);
        for at in 0..len {
            let group = *less.add(at) as usize;
            *entries.get_unchecked_mut(group + *keys.add(group) as usize) = *unsorted.add(at);
            *keys.add(group) += 1;
        }
    }
}

/// For each key, how many are less.
///
/// # Safety
/// - `keys` is readable, and `less` writable, for `len` words rounded up to whole registers.
#[inline(always)]
pub unsafe fn count_less<S: Isa>(simd: S, keys: *const u32, less: *mut u32, len: usize) {
    debug_assert!(len <= CAPACITY);
    // SAFETY: the second call takes the registers that the first leaves.
    unsafe {
        let done = count_tiles::<S, 4>(simd, keys, less, 0, len);
        count_tiles::<S, 1>(simd, keys, less, done, len);
    }
}

/// Takes tiles of `K` registers from `at` on, and returns where they end.
///
/// # Safety
/// - `keys` is readable, and `less` writable, for `len` words rounded up to whole registers.
/// - `at` is a multiple of the lanes.
#[inline(always)]
unsafe fn count_tiles<S: Isa, const K: usize>(
    simd: S,
    keys: *const u32,
    less: *mut u32,
    mut at: usize,
    len: usize,
) -> usize {
    debug_assert!(at.is_multiple_of(S::U32_LANES));
    let one = simd.splat_u32s(if has_bit_masks::<S>() { black_box(1) } else { 1 });
    while at + (K - 1) * S::U32_LANES < len {
        // SAFETY: the tile's last register starts before `len`.
        unsafe {
            let own = keys.add(at).cast::<[S::i32s; K]>().read_unaligned();
            let mut counts = [simd.splat_u32s(0); K];
            for other in 0..len {
                let other = simd.splat_i32s(*keys.add(other) as i32);
                for index in 0..K {
                    counts[index] = count_if(
                        simd,
                        simd.greater_than_i32s(own[index], other),
                        counts[index],
                        one,
                    );
                }
            }
            less.add(at).cast::<[S::u32s; K]>().write_unaligned(counts);
        }
        at += K * S::U32_LANES;
    }
    at
}

const fn has_bit_masks<S: Isa>() -> bool {
    size_of::<S::m32s>() < S::U32_LANES
}

/// A vector mask is -1 where it is set, so it can be subtracted. A bit mask guards an addition,
/// unless the compiler knows `one` and expands the mask instead.
#[inline(always)]
fn count_if<S: Isa>(simd: S, mask: S::m32s, counts: S::u32s, one: S::u32s) -> S::u32s {
    if has_bit_masks::<S>() {
        return simd.select_u32s(mask, simd.add_u32s(counts, one), counts);
    }
    simd.sub_u32s(counts, simd.select_u32s(mask, simd.splat_u32s(!0), simd.splat_u32s(0)))
}
