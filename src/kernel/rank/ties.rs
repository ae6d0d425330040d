//! Turns a sorted lane into ranks, one group of ties at a time.

use super::{PREFETCH_FROM_LEN, Sorted, index_of, key_of, tie_len};
use crate::element::Real;
use crate::kernel::arch::{HAS_SIMD, Isa, dispatch};
use crate::{Backend, NanRank, RankMethod, RankOptions};

const PREFETCH_DISTANCE: usize = 32;

pub fn write_ranks<T: Real>(backend: Backend, lane: Sorted<T>, options: RankOptions) {
    dispatch!(backend, |simd| simd.enter(
        #[inline(always)]
        || match HAS_SIMD && lane.entries.len() >= PREFETCH_FROM_LEN {
            true => by_groups::<T, _, true>(simd, lane, options),
            false => by_groups::<T, _, false>(simd, lane, options),
        }
    ));
}

#[inline(always)]
fn by_groups<T: Real, S: Isa, const PREFETCHES: bool>(
    simd: S,
    Sorted { entries, nans, out }: Sorted<T>,
    RankOptions { method, nan, pct, .. }: RankOptions,
) {
    // SAFETY: `out` has an element at the index of each entry.
    let write = |entry, rank| unsafe { *out.at(index_of(entry)) = rank };
    let look_ahead = |rest: &[u64]| {
        if PREFETCHES && let Some(&entry) = rest.get(PREFETCH_DISTANCE) {
            simd.prefetch(out.at(index_of(entry)).cast());
        }
    };
    let unranked = if nan == NanRank::Keep { nans } else { 0 };
    let (mut rest, unranked) = entries.split_at(entries.len() - unranked.min(entries.len()));
    unranked.iter().for_each(|&entry| write(entry, T::NAN));

    let is_dense = method == RankMethod::Dense;
    let total = T::from_count(if pct && is_dense { count_groups(rest) } else { rest.len() });
    let scaled = |rank: T| if pct { rank / total } else { rank };
    let mut used = 0u32;
    loop {
        // A value that ties with none has the next rank, whatever the method.
        while let [entry, next, ..] = *rest
            && (key_of(entry) != key_of(next) || method == RankMethod::First)
        {
            look_ahead(rest);
            used = used.wrapping_add(1);
            write(entry, scaled(T::from_u32(used)));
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
        let rank = scaled(T::from_count(doubled) * T::HALF);
        while let [entry, ref after @ ..] = *rest
            && key_of(entry) == key_of(first)
        {
            look_ahead(rest);
            write(entry, rank);
            rest = after;
        }
    }
}

#[inline(always)]
fn count_groups(entries: &[u64]) -> usize {
    let pairs = entries.iter().zip(entries.iter().skip(1));
    1 + pairs.filter(|&(&entry, &next)| key_of(entry) != key_of(next)).count()
}
