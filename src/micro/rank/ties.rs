//! Turns a sorted lane into ranks.

use core::hint::{black_box, select_unpredictable};

use super::entry::{PREFETCH_FROM_LEN, entry, index_of, key_of, tie_len};
use crate::element::Real;
use crate::hints::{Cache, prefetch};
use crate::micro::cores::dispatch;
use crate::micro::parts::{Line, enter};
use crate::target::{HAS_CACHES, HAS_ROOM};
use crate::{Backend, NanRank, RankMethod, RankOptions};

const PREFETCH_DISTANCE: usize = 32;

/// How many entries in the middle of a lane stand for all, when its ties are judged.
const SAMPLE_LEN: usize = 128;

/// `entries` are sorted, and `nans` of them are NaN.
///
/// # Safety
/// - `out` is writable at the index of each entry.
#[inline(never)]
pub unsafe fn write_ranks<T: Real>(
    backend: Backend,
    (entries, nans): (&mut [u64], usize),
    out: Line<T>,
    options: RankOptions,
) {
    debug_assert!(entries.iter().all(|&entry| index_of(entry) < entries.len()));
    dispatch!(backend, |simd| enter!(simd, {
        let unranked = if options.nan == NanRank::Keep { nans.min(entries.len()) } else { 0 };
        let (ranked, unranked) = entries.split_at_mut(entries.len() - unranked);
        // SAFETY: `out` has an element at the index of each entry.
        let write = |entry, rank| unsafe { *out.at(index_of(entry)) = rank };
        unranked.iter().for_each(|&entry| write(entry, T::NAN));

        if HAS_CACHES && ranked.len() >= PREFETCH_FROM_LEN {
            by_groups(ranked, options, write, |rest| {
                if let Some(&entry) = rest.get(PREFETCH_DISTANCE) {
                    prefetch(out.at(index_of(entry)), Cache::Second);
                }
            });
        } else if HAS_ROOM && options.method == RankMethod::Average && has_short_groups(ranked) {
            averages_without_branches(ranked, write, options.pct);
        } else {
            by_groups(ranked, options, write, |_| {});
        }
    }));
}

/// Whether groups of ties end so often, and yet so irregularly, that branching on it would not pay.
#[inline(always)]
fn has_short_groups(entries: &[u64]) -> bool {
    let from_middle = entries.get(entries.len().saturating_sub(SAMPLE_LEN) / 2..);
    let sample = from_middle.map_or(entries, |rest| rest.get(..SAMPLE_LEN).unwrap_or(rest));
    (sample.len() / 16..sample.len() - sample.len() / 16).contains(&count_groups(sample))
}

/// A pass up notes where each entry's group starts, in place of its key. A pass down finds the end.
#[inline(always)]
fn averages_without_branches<T: Real>(entries: &mut [u64], write: impl Fn(u64, T), pct: bool) {
    let (mut start, mut previous) = (0, 0);
    for (at, slot) in entries.iter_mut().enumerate() {
        start = select_unpredictable(key_of(*slot) == previous, start, at as u32);
        previous = key_of(*slot);
        *slot = entry(start, index_of(*slot));
    }
    let (mut end, total) = (entries.len() as u32, T::from_count(entries.len()));
    for (at, &entry) in entries.iter().enumerate().rev() {
        let start = key_of(entry);
        let rank = T::from_count(start as usize + 1 + end as usize) * T::HALF;
        write(entry, scaled(rank, pct, total));
        end = select_unpredictable(start as usize == at, start, end);
    }
}

/// Calls `look_ahead` with what is left of the lane before each write.
#[inline(always)]
fn by_groups<T: Real>(
    mut rest: &[u64],
    RankOptions { method, pct, .. }: RankOptions,
    write: impl Fn(u64, T),
    look_ahead: impl Fn(&[u64]),
) {
    let is_dense = method == RankMethod::Dense;
    let total = T::from_count(if pct && is_dense { count_groups(rest) } else { rest.len() });
    let mut used = 0u32;
    loop {
        // A value that ties with none has the next rank, whatever the method.
        while let [entry, next, ..] = *rest
            && (key_of(entry) != key_of(next) || method == RankMethod::First)
        {
            look_ahead(rest);
            used = used.wrapping_add(1);
            write(entry, scaled(T::from_u32(used), pct, total));
            rest = &rest[1..];
        }
        let Some(&first) = rest.first() else { return };
        let (ties, least) = (tie_len(rest), used as usize + 1);
        used = used.wrapping_add(if is_dense { 1 } else { ties as u32 });
        // Doubled, so that an average is a whole number too.
        let doubled = match method {
            RankMethod::Average => least + used as usize,
            RankMethod::Max => 2 * used as usize,
            RankMethod::Min | RankMethod::First | RankMethod::Dense => 2 * least,
        };
        let rank = scaled(T::from_count(doubled) * T::HALF, pct, total);
        while let [entry, ref after @ ..] = *rest
            && key_of(entry) == key_of(first)
        {
            look_ahead(rest);
            write(entry, rank);
            rest = after;
        }
    }
}

/// Without the black box, the compiler divides every rank, by 1 if need be.
#[inline(always)]
fn scaled<T: Real>(rank: T, pct: bool, total: T) -> T {
    if pct { rank / black_box(total) } else { rank }
}

#[inline(always)]
fn count_groups(entries: &[u64]) -> usize {
    let pairs = entries.iter().zip(entries.iter().skip(1));
    1 + pairs.filter(|&(&entry, &next)| key_of(entry) != key_of(next)).count()
}
