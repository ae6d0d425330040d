//! Where the `K` registers of a tile lie within a row of each operand and output.

use crate::hints::{Cache, prefetch};
use crate::micro::parts::{ARG, Isa, LHS, Lanes, OUT, Plain, Precision, RHS, Swizzle, Vector};
use crate::target::CACHE_LINE;

pub trait Tile<P: Precision, S: Isa, const K: usize>: Copy {
    /// Register `index` of each operand.
    ///
    /// # Safety
    /// - `index` is below `K`, and the tile lies within both `rows`.
    unsafe fn load(
        &self,
        simd: S,
        index: usize,
        rows: (*mut P::Load, *mut P::Sum),
    ) -> [Vector<P::Sum, S>; 2];

    /// # Safety
    /// - `index` is below `K`, and the tile lies within `row`, which is writable.
    unsafe fn store(&self, finish: P, index: usize, row: *mut P::Store, sums: Vector<P::Sum, S>);

    /// Where register `index` starts in a row of winning ids, and how many it has.
    fn lanes_of_ids(&self, index: usize) -> (isize, usize);

    fn prefetch(&self, _row: *mut P::Load) {}
}

/// Neighbouring elements from the start of the row, of which only the last register may be
/// partial. A `SCALED` tile takes one scalar from the right operand.
#[derive(Clone, Copy)]
pub struct ContiguousTile<P: Precision, S: Isa, const SCALED: bool> {
    last: Option<P::Tail<S>>,
    last_lanes: usize,
}

impl<P: Precision, S: Isa, const SCALED: bool> ContiguousTile<P, S, SCALED> {
    const LANES: usize = Vector::<P::Sum, S>::LANES;
    pub const WHOLE: Self = Self { last: None, last_lanes: Self::LANES };

    #[inline(always)]
    pub fn new(simd: S, last_lanes: usize) -> Self {
        debug_assert!((1..=Self::LANES).contains(&last_lanes));
        Self { last: Some(P::tail(simd, last_lanes)), last_lanes }
    }
}

impl<P: Precision, S: Isa, const K: usize, const SCALED: bool> Tile<P, S, K>
    for ContiguousTile<P, S, SCALED>
{
    #[inline(always)]
    unsafe fn load(
        &self,
        simd: S,
        index: usize,
        (lhs, rhs): (*mut P::Load, *mut P::Sum),
    ) -> [Vector<P::Sum, S>; 2] {
        let (at, tail) = (index * Self::LANES, self.last.filter(|_| index + 1 == K));
        // SAFETY: the tile holds `K - 1` whole registers and then `last`.
        unsafe {
            let rhs = if SCALED {
                Vector::splat(simd, *rhs)
            } else {
                Vector::load(
                    simd,
                    tail.and(Some(Vector::<P::Sum, S>::prefix(simd, self.last_lanes))),
                    rhs.add(at),
                )
            };
            [P::load(simd, tail, lhs.add(at)), rhs]
        }
    }

    #[inline(always)]
    unsafe fn store(&self, finish: P, index: usize, row: *mut P::Store, sums: Vector<P::Sum, S>) {
        let tail = self.last.filter(|_| index + 1 == K);
        // SAFETY: the row holds `K - 1` whole registers and then `last`, and is writable.
        unsafe { finish.store(sums, tail, row.add(index * Self::LANES)) }
    }

    #[inline(always)]
    fn lanes_of_ids(&self, index: usize) -> (isize, usize) {
        ((index * Self::LANES) as isize, if index + 1 < K { Self::LANES } else { self.last_lanes })
    }

    #[inline(always)]
    fn prefetch(&self, row: *mut P::Load) {
        prefetch_tile(row, K * Self::LANES, (K - 1) * Self::LANES + self.last_lanes);
    }
}

/// Asks for the lines of a tile of `len` elements, in registers for `most`, which is a constant.
#[inline(always)]
pub fn prefetch_tile<T>(row: *const T, most: usize, len: usize) {
    for line in 0..(most * size_of::<T>()).div_ceil(CACHE_LINE) {
        prefetch(row.cast::<u8>().wrapping_add(line * CACHE_LINE), Cache::First);
    }
    // A tile that does not start on a line can end on one more.
    prefetch(row.wrapping_add(len - 1), Cache::First);
}

impl<T: Lanes, S: Isa, const K: usize> Tile<Plain<T>, S, K> for [Swizzle<S>; K] {
    #[inline(always)]
    unsafe fn load(
        &self,
        simd: S,
        index: usize,
        (lhs, rhs): (*mut T, *mut T),
    ) -> [Vector<T, S>; 2] {
        // SAFETY: each swizzle was planned for these rows.
        unsafe { [self[index].load(simd, LHS, lhs), self[index].load(simd, RHS, rhs)] }
    }

    #[inline(always)]
    unsafe fn store(&self, _: Plain<T>, index: usize, row: *mut T, results: Vector<T, S>) {
        let swizzle = &self[index];
        // SAFETY: a swizzle's results are neighbours that the walk visits.
        unsafe { results.store(Some(swizzle.results), row.offset(swizzle.offsets[OUT])) }
    }

    /// The ids of a mutable view never coincide, so they are neighbours where the results are.
    #[inline(always)]
    fn lanes_of_ids(&self, index: usize) -> (isize, usize) {
        (self[index].offsets[ARG], self[index].lanes.into())
    }
}
