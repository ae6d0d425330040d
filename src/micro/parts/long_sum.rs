//! Sums whose error does not grow with their length.
//!
//! An accumulator takes at most [`CHAIN`] terms in a row. Then it is *carried*: added to a total,
//! and left holding what that addition rounded away, as in Kahan's summation.
//!
//! ```text
//! total = part = 0
//! for each CHAIN terms:
//!     part += each of them
//!     (total, part) = (total + part, part − ((total + part) − total))
//! total + part
//! ```
//!
//! So a sum of up to `CHAIN` terms is never carried, and the hot loops know nothing of this: their
//! callers cut a longer sum into parts, and collect those in [`LongSums`].

use core::ops::Range;

use super::{Isa, Lanes, Line, Matrix, Precision, Scaled, Vector};
use crate::hints::rarely;
use crate::target::{HAS_ROOM, MAX_WORDS};

/// The most terms that one accumulator takes between carries.
pub const CHAIN: usize = 256;
/// The most sums of such chains that may be added plainly. The two set the promised bound.
pub const CHAINS: usize = 32;
/// The most [`LongSums`] at once. They hold a tile of eight registers at least.
pub const MOST_LONG_SUMS: usize = if HAS_ROOM { 1536 } else { 8 * MAX_WORDS };

/// The new total, and what is left of the part.
#[inline(always)]
pub fn carried<T: Lanes, S: Isa>(total: Vector<T, S>, part: Vector<T, S>) -> [Vector<T, S>; 2] {
    let (sum, zero) = (total + part, total.all(T::ZERO));
    let rest = part - (sum - total);
    // What is left of an infinite sum is not finite, and would turn that sum into NaN.
    [sum, (rest * zero).eq(zero).select(rest, zero)]
}

/// A sum in each lane, which carries itself.
#[derive(Clone, Copy)]
pub struct LongSum<T: Lanes, S: Isa> {
    total: Vector<T, S>,
    part: Vector<T, S>,
    terms: usize,
}

impl<T: Lanes, S: Isa> LongSum<T, S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { total: Vector::zero(simd), part: Vector::zero(simd), terms: 0 }
    }

    #[inline(always)]
    pub fn add(&mut self, term: Vector<T, S>) {
        (self.part, self.terms) = (self.part + term, self.terms.wrapping_add(1));
        if self.terms.is_multiple_of(CHAIN) {
            rarely();
            [self.total, self.part] = carried(self.total, self.part);
        }
    }

    #[inline(always)]
    pub fn value(self) -> Vector<T, S> {
        self.total + self.part
    }
}

/// Long sums in memory. A loop adds up to a chain of terms to each part, and then they are carried.
pub struct LongSums<T> {
    totals: heapless::Vec<T, MOST_LONG_SUMS>,
    parts: heapless::Vec<T, MOST_LONG_SUMS>,
}

impl<T: Lanes> LongSums<T> {
    #[inline(always)]
    pub const fn new() -> Self {
        Self { totals: heapless::Vec::new(), parts: heapless::Vec::new() }
    }

    /// Starts `len` sums, at most [`MOST_LONG_SUMS`].
    #[inline(never)]
    pub fn restart(&mut self, len: usize) {
        for sums in [&mut self.totals, &mut self.parts] {
            sums.clear();
            let resized = sums.resize(len.min(MOST_LONG_SUMS), T::ZERO);
            debug_assert!(resized.is_ok() && len <= MOST_LONG_SUMS);
        }
    }

    #[inline(always)]
    pub fn parts(&mut self) -> &mut [T] {
        &mut self.parts
    }

    #[inline(never)]
    pub fn carry(&mut self) {
        let one_lane = |value| Vector::splat(pulp::Scalar, value);
        for (total, part) in self.totals.iter_mut().zip(&mut self.parts) {
            let [sum, rest] = carried(one_lane(*total), one_lane(*part));
            (*total, *part) = (sum.first(), rest.first());
        }
    }

    /// Adds the sums of one more chain, and carries them.
    ///
    /// # Safety
    /// - `sums` has an element for each of these.
    #[inline(always)]
    pub unsafe fn add(&mut self, sums: Line<T>) {
        for (at, part) in self.parts.iter_mut().enumerate() {
            // SAFETY: the line has this element.
            *part = *part + unsafe { *sums.at(at) };
        }
        self.carry();
    }

    /// The sums, once they have been carried.
    #[inline(always)]
    pub fn totals(&self) -> &[T] {
        &self.totals
    }
}

/// How many rows of `indptr` come before the first with more than `most` edges.
#[inline(never)]
pub fn rows_before_hub(indptr: &[u32], most: usize) -> usize {
    let mut rest = indptr;
    while let [start, end, ..] = *rest {
        // Most rows are so short that many of them together are no hub.
        let leap = 32.min(rest.len() - 1);
        rest = match rest.get(leap..) {
            Some(later @ &[last, ..]) if (last - start) as usize <= most => later,
            _ if (end - start) as usize <= most => &rest[1..],
            _ => break,
        };
    }
    indptr.len() - rest.len()
}

/// `range` in parts of `len`, which is not 0. The last may be shorter.
#[inline(always)]
pub fn parts_of(mut range: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    core::iter::from_fn(move || {
        let start = range.start;
        range.start += len.min(range.end - start);
        (start < range.start).then_some(start..range.start)
    })
}

/// The rows and the columns of a part of a product.
pub type Region = [Range<usize>; 2];

/// `c = α · sums + β · old`, in regions of up to `most` rows and columns, which must fit [`LongSums`].
/// `add` takes all the terms of a region, in row-major order, and carries them.
///
/// # Safety
/// - `c` is writable for `lens` rows and columns, and `old` as for `MatMul`.
#[inline(always)]
pub unsafe fn by_regions<T: Lanes>(
    [old, c]: [&Matrix<T>; 2],
    lens: [usize; 2],
    most: [usize; 2],
    scales: Scaled<T>,
    mut add: impl FnMut(&Region, &mut LongSums<T>),
) {
    debug_assert!(most[0] * most[1] <= MOST_LONG_SUMS);
    let long_sums = &mut LongSums::new();
    for rows in parts_of(0..lens[0], most[0]) {
        for columns in parts_of(0..lens[1], most[1]) {
            long_sums.restart((rows.end - rows.start) * (columns.end - columns.start));
            add(&[rows.clone(), columns.clone()], long_sums);
            let (mut row, mut column) = (rows.start, columns.start);
            for &sum in long_sums.totals() {
                let (sum, to) = (Vector::splat(pulp::Scalar, sum), c.from(row, column).first);
                // SAFETY: the row and the column are below `lens`.
                unsafe { scales.store_over(sum, None, old.from(row, column).first, to) };
                (row, column) = if column + 1 < columns.end {
                    (row, column + 1)
                } else {
                    (row + 1, columns.start)
                };
            }
        }
    }
}
