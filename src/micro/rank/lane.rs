//! Sorts one lane of any element type into entries. Nothing after this depends on that type.

use super::entry::{entry, index_of, key_of, tie_len};
use super::sort::sort;
use crate::element::Numeric;
use crate::micro::cores::dispatch;
use crate::micro::parts::{Line, enter, parts_of};
use crate::target::HAS_SIMD;
use crate::{Backend, Direction, NanRank};

/// Shorter lanes would lose more by a look at their order than they could gain.
const LEAST_ORDERED_LEN: usize = 256;

/// How values become keys.
#[derive(Clone, Copy)]
pub struct Order {
    flip: u64,
    nan_key: u64,
}

impl Order {
    pub fn new(direction: Direction, nan: NanRank) -> Self {
        let all_ones_if = |condition| if condition { u64::MAX } else { 0 };
        Self {
            flip: all_ones_if(direction == Direction::Descending),
            nan_key: all_ones_if(nan != NanRank::Top),
        }
    }

    #[inline(always)]
    pub(super) fn key<X: Numeric>(self, value: X) -> u64 {
        if value.is_missing() { self.nan_key } else { value.key() ^ self.flip }
    }
}

/// Fills `entries` from as many elements of `lane`, and sorts them. Their keys are then equal just
/// where the values tie. Returns the number of NaNs.
///
/// # Safety
/// - `lane` is readable for `entries.len()` elements.
/// - That length is below 2³².
#[inline(never)]
pub unsafe fn sort_lane<X: Numeric>(
    backend: Backend,
    lane: Line<X>,
    order: Order,
    entries: &mut [u64],
    spare: &mut [u64],
) -> usize {
    debug_assert!(u32::try_from(entries.len()).is_ok());
    // SAFETY: the lane has an element for each entry, and each index is that of one.
    unsafe {
        if let Some(indices) = known_order(backend, lane, order, entries.len()) {
            let (mut previous, mut group, mut nans) = (0, 0, 0);
            for (at, (slot, index)) in entries.iter_mut().zip(indices).enumerate() {
                let (value, key) = (*lane.at(index), order.key(*lane.at(index)));
                group = if key == previous { group } else { at as u32 };
                (*slot, previous) = (entry(group, index), key);
                nans += usize::from(value.is_missing());
            }
            return nans;
        }
    }
    let slots = &mut *entries;
    // SAFETY: either line is `lane`.
    let nans = dispatch!(backend, |simd| enter!(simd, unsafe {
        if HAS_SIMD && lane.step == 1 {
            load(Line::new(lane.first, 1), order, slots)
        } else {
            load(lane, order, slots)
        }
    }));
    sort(backend, entries, spare);
    if const { X::IS_WIDE } {
        // SAFETY: an entry's index is below the lane's length.
        refine(backend, entries, spare, |index| order.key(unsafe { *lane.at(index) }) as u32);
    }
    nans
}

/// The sorted indices of a long lane that never falls, or always falls. Any other gives `None`, usually
/// after a few elements.
///
/// # Safety
/// - `lane` is readable for `len` elements.
#[inline(always)]
pub unsafe fn known_order<X: Numeric>(
    backend: Backend,
    lane: Line<X>,
    order: Order,
    len: usize,
) -> Option<impl Iterator<Item = usize>> {
    if !HAS_SIMD || len < LEAST_ORDERED_LEN {
        return None;
    }
    // SAFETY: each index is below `len`.
    let key = move |index| order.key(unsafe { *lane.at(index) });
    let falls = key(0) > key(1);
    let is_steady = dispatch!(backend, |simd| enter!(simd, {
        for part in parts_of(1..len, LEAST_ORDERED_LEN) {
            let mut turns = false;
            for index in part {
                turns |= (key(index - 1) > key(index)) != falls;
            }
            if turns {
                return false;
            }
        }
        true
    }));
    is_steady.then(|| (0..len).map(move |at| if falls { len - 1 - at } else { at }))
}

/// # Safety
/// - `lane` is readable for `entries.len()` elements.
#[inline(always)]
unsafe fn load<X: Numeric>(lane: Line<X>, order: Order, entries: &mut [u64]) -> usize {
    let mut nans = 0u32;
    for (index, slot) in entries.iter_mut().enumerate() {
        // SAFETY: the index is that of an entry.
        let value = unsafe { *lane.at(index) };
        let key = order.key(value);
        *slot = entry(if X::IS_WIDE { key >> 32 } else { key } as u32, index);
        nans = nans.wrapping_add(value.is_missing().into());
    }
    nans as usize
}

/// Finishes a sort by the high halves of 64-bit keys: sorts each run of equal ones by the low
/// halves, and numbers the tie groups.
#[inline(always)]
fn refine(
    backend: Backend,
    mut entries: &mut [u64],
    spare: &mut [u64],
    low_key: impl Fn(usize) -> u32,
) {
    let mut group = 0u32;
    while let Some((run, rest)) = entries.split_at_mut_checked(tie_len(entries))
        && !run.is_empty()
    {
        if run.len() > 1 {
            run.iter_mut()
                .for_each(|slot| *slot = entry(low_key(index_of(*slot)), index_of(*slot)));
            sort(backend, run, spare);
        }
        let mut previous = None;
        for slot in run {
            group += u32::from(previous != Some(key_of(*slot)));
            previous = Some(key_of(*slot));
            *slot = entry(group, index_of(*slot));
        }
        entries = rest;
    }
}
