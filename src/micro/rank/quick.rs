//! An in-place introsort of entries. `sort_unstable` would bring a panic path and 10 KB of flash.
//!
//! Checked scans would cost a Cortex-M4F a fifth more instructions for each rank.

const SHORT: usize = 16;

pub fn sort(entries: &mut [u64]) {
    introsort(entries, 2 * (usize::BITS - entries.len().leading_zeros()));
}

/// Recurses only into the smaller part, and turns to heapsort when `splits` run out.
fn introsort(mut entries: &mut [u64], mut splits: u32) {
    while entries.len() > SHORT {
        if splits == 0 {
            return heapsort(entries);
        }
        splits -= 1;
        // SAFETY: there are more than `SHORT` entries.
        let middle = unsafe { partition(entries) };
        let Some((low, high)) = entries.split_at_mut_checked(middle) else { return };
        let (smaller, larger) = if low.len() < high.len() { (low, high) } else { (high, low) };
        introsort(smaller, splits);
        entries = larger;
    }
    insertion_sort(entries);
}

/// Hoare's partition around a median of three. No entry before the result exceeds one after it.
///
/// # Safety
/// - `entries` is not empty.
#[inline]
unsafe fn partition(entries: &mut [u64]) -> usize {
    debug_assert!(!entries.is_empty());
    let (len, first) = (entries.len(), entries.as_mut_ptr());
    // SAFETY: the pivot is one of the entries, so each first scan stops at it at the latest. After
    // a swap, each scan stops at the entry that the other one has just placed.
    unsafe {
        let (a, b, c) = (*first.add(len / 4), *first.add(len / 2), *first.add(len - 1 - len / 4));
        let pivot = a.min(b).max(a.max(b).min(c));
        let (mut low, mut high) = (first, first.add(len - 1));
        loop {
            while *low < pivot {
                low = low.add(1);
            }
            while *high > pivot {
                high = high.sub(1);
            }
            if low >= high {
                return low.offset_from_unsigned(first);
            }
            low.swap(high);
            (low, high) = (low.add(1), high.sub(1));
        }
    }
}

#[inline]
pub fn insertion_sort(entries: &mut [u64]) {
    let first = entries.as_mut_ptr();
    for next in 1..entries.len() {
        // SAFETY: `hole` stays within `first..=first + next`.
        unsafe {
            let mut hole = first.add(next);
            let entry = *hole;
            while hole != first && *hole.sub(1) > entry {
                *hole = *hole.sub(1);
                hole = hole.sub(1);
            }
            *hole = entry;
        }
    }
}

#[cold]
fn heapsort(mut heap: &mut [u64]) {
    for root in (0..heap.len() / 2).rev() {
        sift_down(heap, root);
    }
    while let [top, .., last] = heap {
        core::mem::swap(top, last);
        let Some((_, rest)) = heap.split_last_mut() else { return };
        heap = rest;
        sift_down(heap, 0);
    }
}

#[inline(never)]
fn sift_down(heap: &mut [u64], mut root: usize) {
    loop {
        let left = 2 * root + 1;
        let child = left + usize::from(heap.get(left + 1) > heap.get(left));
        match heap.get_disjoint_mut([root, child]) {
            Ok([parent, greater]) if *parent < *greater => core::mem::swap(parent, greater),
            _ => return,
        }
        root = child;
    }
}

#[cfg(test)]
mod tests {
    /// No ordinary input exhausts the splits, so this starts with few.
    #[test]
    fn heapsort_takes_over() {
        for (len, splits) in (0..200).flat_map(|len| [0, 1, 2].map(|splits| (len, splits))) {
            let mut entries: [u64; 200] = core::array::from_fn(|at| (at as u64 * 7919 + 13) % 211);
            let mut expected = entries;
            expected[..len].sort_unstable();
            super::introsort(&mut entries[..len], splits);
            assert_eq!(entries, expected);
        }
    }
}
