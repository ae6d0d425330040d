//! An entry: an element's key in the high half of a word, and its index in the low half.

/// Longer lanes are unlikely to stay in the caches of one core.
pub const PREFETCH_FROM_LEN: usize = 1 << 17;

#[inline(always)]
pub fn entry(key: u32, index: usize) -> u64 {
    u64::from(key) << 32 | index as u64
}

#[inline(always)]
pub fn key_of(entry: u64) -> u32 {
    (entry >> 32) as u32
}

#[inline(always)]
pub fn index_of(entry: u64) -> usize {
    entry as u32 as usize
}

/// How many entries at the front share a key.
#[inline(always)]
pub fn tie_len(entries: &[u64]) -> usize {
    let Some((&first, rest)) = entries.split_first() else { return 0 };
    1 + rest.iter().take_while(|&&entry| key_of(entry) == key_of(first)).count()
}
