//! The best k of a lane, in a heap that lives in the outputs.
//!
//! ```text
//! heap = the first k, with the worst at its root
//! for each other register:
//!     for each of its lanes that beats the root: replace the root, and sift it down
//! sort the heap, and fetch the values by their indices
//! ```
//!
//! Until then, the values' places hold keys, which compare as integers. A k that fits one register is a
//! sorted list there instead, which takes each new element without a branch.

use super::parts::{Isa, Lanes, Line, Vector, parts_of};

/// Its methods need lines that are writable for `len` elements, at least one.
pub struct Heap<T> {
    pub keys: Line<T>,
    pub indices: Line<u32>,
    pub len: usize,
}

/// A key above its inverted index, so that the greater is the better.
type Merit = u128;

/// `sign` is −0 if the least is the best. NaN is the worst, and the two zeros tie.
#[inline(always)]
pub fn merit<T: Lanes>(value: T, sign: T, index: u32) -> Merit {
    let (top, bits) = ((-T::ZERO).bits(), value.bits() ^ sign.bits());
    let size = bits & (top - 1);
    let key = if size > T::INFINITY.bits() {
        0
    } else if bits == size {
        top + size
    } else {
        top - size
    };
    joined(T::of_bits(key), index)
}

#[inline(always)]
fn joined<T: Lanes>(key: T, index: u32) -> Merit {
    Merit::from(key.bits()) << 32 | Merit::from(!index)
}

impl<T: Lanes> Heap<T> {
    /// # Safety
    /// - `at` is below the length, and has been put.
    #[inline(always)]
    unsafe fn get(&self, at: usize) -> Merit {
        // SAFETY: both lines have this element.
        unsafe { joined(*self.keys.at(at), *self.indices.at(at)) }
    }

    /// # Safety
    /// - `at` is below the length.
    #[inline(always)]
    unsafe fn put(&self, at: usize, merit: Merit) {
        // SAFETY: both lines have this element.
        unsafe {
            (*self.keys.at(at), *self.indices.at(at)) =
                (T::of_bits((merit >> 32) as u64), !(merit as u32))
        }
    }

    /// Puts an entry in place of the one at `at`, among the first `len`.
    ///
    /// # Safety
    /// - `at` is below `len`, which is at most the length, and those after it have been put.
    #[inline(never)]
    unsafe fn sift(&self, mut at: usize, len: usize, key: T, index: u32) {
        let (heap, merit) = (Self { ..*self }, joined(key, index));
        // SAFETY: each child is below `len`.
        unsafe {
            while at < len / 2 {
                let (left, right) = (2 * at + 1, (2 * at + 2).min(len - 1));
                let child =
                    core::hint::select_unpredictable(heap.get(right) < heap.get(left), right, left);
                if heap.get(child) > merit {
                    break;
                }
                heap.put(at, heap.get(child));
                at = child;
            }
            heap.put(at, merit);
        }
    }

    /// # Safety
    /// - `at` is below `len`, which is at most the length, and those after it have been put.
    #[inline(always)]
    unsafe fn replace(&self, at: usize, len: usize, merit: Merit) {
        // SAFETY: `at` is below `len`, and those after it have been put.
        unsafe { self.sift(at, len, T::of_bits((merit >> 32) as u64), !(merit as u32)) }
    }

    /// Takes candidate number `seen`. They are numbered from 0 on, without a gap.
    ///
    /// # Safety
    /// - All those before it have been offered.
    #[inline(always)]
    pub unsafe fn offer(&self, seen: usize, merit: Merit) {
        // SAFETY: the heap fills from its end, and then has a root.
        unsafe {
            if seen < self.len || merit > self.get(0) {
                self.replace((self.len - 1).saturating_sub(seen), self.len, merit);
            }
        }
    }

    /// Leaves the best first.
    ///
    /// # Safety
    /// - The heap is full.
    #[inline(always)]
    pub unsafe fn sort(&self) {
        for last in (1..self.len).rev() {
            // SAFETY: the first `last + 1` are still a heap.
            unsafe {
                let moved = self.get(last);
                self.put(last, self.get(0));
                self.replace(0, last, moved);
            }
        }
    }

    /// Returns false, having written nothing, if the k are not all better than NaN and the worst infinity.
    ///
    /// # Safety
    /// - `x` starts `count` neighbours, at least the length and below 2³².
    /// - There is SIMD, and the length is at most a register's.
    #[inline(always)]
    unsafe fn select_in_register<S: Isa>(
        &self,
        simd: S,
        x: Line<T>,
        count: usize,
        sign: T,
    ) -> bool {
        let (signs, lanes) = (Vector::splat(simd, sign), Vector::<T, S>::LANES);
        let (mut best, mut ids) = (signs.all(-T::INFINITY), Vector::zero(simd));
        let (up, to_last) = (
            Vector::<T, S>::order(|lane| lane.saturating_sub(1)),
            Vector::<T, S>::order(|_| self.len - 1),
        );
        let is_first = Vector::from_fn(simd, T::from_count).eq(signs.all(T::ZERO));
        // SAFETY: each index is below `count`, and each rank below the length.
        unsafe {
            for part in parts_of(0..count, lanes) {
                let len = part.end - part.start;
                let values = Vector::load(
                    simd,
                    (len < lanes).then(|| Vector::<T, S>::prefix(simd, len)),
                    x.first.add(part.start),
                );
                let mut entering =
                    best.permute(to_last).lt(values ^ signs).to_bits() & u32::MAX >> (32 - len);
                while entering != 0 {
                    let at = part.start + entering.trailing_zeros() as usize;
                    let (new, id) =
                        (signs.all(*x.first.add(at)) ^ signs, signs.all(T::carrying(at as u32)));
                    let (moves, follows) =
                        (best.lt(new), best.permute(up).lt(new).and_not(is_first));
                    ids = moves.select(follows.select(ids.permute(up), id), ids);
                    best = moves.select(follows.select(best.permute(up), new), best);
                    entering &= entering - 1;
                }
            }
            let is_full = best.permute(to_last).first() > -T::INFINITY;
            for (rank, id) in
                ids.lanes().iter().enumerate().take(if is_full { self.len } else { 0 })
            {
                (*self.keys.at(rank), *self.indices.at(rank)) =
                    (*x.at(id.carried() as usize), id.carried());
            }
            is_full
        }
    }

    /// # Safety
    /// - `x` has `count` elements, at least the length and below 2³². With SIMD they are neighbours.
    #[inline(always)]
    pub unsafe fn select<S: Isa>(&self, simd: S, x: Line<T>, count: usize, sign: T) {
        let (lanes, signs, mut at) = (Vector::<T, S>::LANES, Vector::splat(simd, sign), 0);
        // SAFETY: each index is below `count`, and only one that cannot enter the full heap is skipped.
        unsafe {
            if !S::IS_SCALAR && self.len <= lanes && self.select_in_register(simd, x, count, sign) {
                return;
            }
            while at < count {
                if !S::IS_SCALAR && at >= self.len {
                    // A root of NaN lets every lane through.
                    let worst = signs.all(*x.at(*self.indices.first as usize)) ^ signs;
                    while count - at >= lanes {
                        let beaten = (Vector::load(simd, None, x.first.add(at)) ^ signs).le(worst);
                        let first = beaten.to_bits().trailing_ones() as usize;
                        if first < lanes {
                            at += first;
                            break;
                        }
                        at += lanes;
                    }
                }
                if at < count {
                    self.offer(at, merit(*x.at(at), sign, at as u32));
                    at += 1;
                }
            }
            self.sort();
            for rank in 0..self.len {
                *self.keys.at(rank) = *x.at(*self.indices.at(rank) as usize);
            }
        }
    }
}
