//! Chooses how to sort entries, by their number and the scratch that is to spare.

use super::entry::key_of;
use super::{counting, network, quick, radix};
use crate::Backend;
use crate::micro::cores::dispatch;
use crate::micro::parts::{Isa, enter};

/// Entries with equal keys must be in the order of their indices.
#[inline(never)]
pub fn sort(backend: Backend, entries: &mut [u64], spare: &mut [u64]) {
    dispatch!(backend, |simd| sort_with(simd, entries, spare));
}

#[inline(always)]
fn sort_with<S: Isa>(simd: S, entries: &mut [u64], spare: &mut [u64]) {
    if const { !S::IS_SCALAR }
        && entries.len() >= network::LEAST_LEN
        && let Some(coarse) = network::sort(simd, entries, spare)
    {
        return coarse.finish(entries, |run| sort_exactly(simd, run, spare));
    }
    sort_exactly(simd, entries, spare);
}

#[inline(always)]
fn sort_exactly<S: Isa>(simd: S, entries: &mut [u64], spare: &mut [u64]) {
    enter!(simd, {
        if entries.len() > 4 && entries.len() <= counting::most_len(S::U32_LANES) {
            return counting::sort(simd, entries);
        }
        let may_radix = entries.len() >= radix::LEAST_LEN && spare.len() > entries.len();
        if !(may_radix && radix::sort(entries, spare, varying_bits(entries))) {
            quick::sort(entries);
        }
    });
}

/// A bit is set wherever two keys differ.
#[inline(always)]
fn varying_bits(entries: &[u64]) -> u32 {
    let (some, all) =
        entries.iter().fold((0, !0), |(some, all), &entry| (some | entry, all & entry));
    key_of(some ^ all)
}
