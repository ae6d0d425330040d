//! The k nearest points of each query.
//!
//! A distance adds the squared differences in order, unfused, so up to a chain of them has the same
//! bits on every backend. Candidates arrive by rising index and enter only if they are nearer, which
//! gives ties to the lower one.
//!
//! With SIMD each lane has a query, and a sorted list across k registers:
//!
//! ```text
//! for each register of queries:
//!     for each point: if it is nearer than the last of any lane, merge it into all lists
//! ```
//!
//! Without, the lists are the rows of the outputs. Where the points are the queries, each distance then
//! serves both of its ends.

use core::mem::MaybeUninit;
use core::ops::Range;

use super::parts::{CHAIN, Isa, Lanes, Line, LongSum, Matrix, Vector, enter, parts_of};
use super::top_k::{Heap, merit};
use super::{Core, ScalarCore};
use crate::hints::unroll;

/// Past this, a heap beats a sorted list.
pub const LONGEST_LIST: usize = 64;
/// The points whose distances are taken together.
const BATCH: usize = 4;

/// It is *valid* if `points` holds (count, width) and `queries` (num_queries, width), both outputs are
/// writable for (num_queries, k), `count` is below 2³², and each query has k candidates, at least one.
#[derive(Clone, Copy)]
pub struct Search<T> {
    pub points: Matrix<T>,
    pub count: usize,
    pub queries: Matrix<T>,
    pub num_queries: usize,
    /// Whether the queries are the points, none of which is its own candidate.
    pub is_own: bool,
    pub width: usize,
    pub k: usize,
    pub neighbours: Matrix<u32>,
    pub distances: Matrix<T>,
}

impl<T: Lanes> Search<T> {
    /// # Safety
    /// - The search is valid, k is at most [`LONGEST_LIST`], and the width at most a chain.
    #[inline(never)]
    #[allow(unconditional_panic, reason = "`unroll!` skips the indices past its end")]
    pub unsafe fn by_lanes<S: Isa>(&self, simd: S) {
        debug_assert!(self.k <= LONGEST_LIST && self.width <= CHAIN);
        // SAFETY: the last query and the last point stand in for any past them, and the first `width`
        // coordinates are written before they are read.
        enter!(simd, unsafe {
            let Self { points, count, queries, num_queries, is_own, width, k, .. } = *self;
            let (lanes, far) = (Vector::<T, S>::LANES, Vector::splat(simd, T::INFINITY));
            let mut coordinates = MaybeUninit::<[Vector<T, S>; CHAIN]>::uninit();
            let (coordinates, mut lists) =
                (coordinates.as_mut_ptr().cast::<Vector<T, S>>(), [[far; 2]; LONGEST_LIST]);
            let (lists, numbers) =
                (lists.get_unchecked_mut(..k), Vector::from_fn(simd, T::from_count));
            for Range { start, end } in parts_of(0..num_queries, lanes) {
                for axis in 0..width {
                    let of_lane =
                        |lane: usize| *queries.from((start + lane).min(end - 1), axis).first;
                    coordinates.add(axis).write(Vector::from_fn(simd, of_lane));
                }
                lists.fill([far; 2]);
                let mut last = far;
                for batch in parts_of(0..count, BATCH) {
                    let (mut sums, mut rows) = ([Vector::zero(simd); BATCH], [points; BATCH]);
                    unroll!(for index in 0..BATCH {
                        rows[index] = points.from((batch.start + index).min(count - 1), 0);
                    });
                    for axis in 0..width {
                        unroll!(for index in 0..BATCH {
                            let gap =
                                *coordinates.add(axis) - far.all(*rows[index].from(0, axis).first);
                            sums[index] = sums[index] + gap * gap;
                        });
                    }
                    unroll!(for index in 0..BATCH {
                        let (point, mut distance) = (batch.start + index, sums[index]);
                        if distance.lt(last).to_bits() != 0 && point < count {
                            if is_own && (start..end).contains(&point) {
                                distance = numbers
                                    .eq(far.all(T::from_count(point - start)))
                                    .select(far, distance);
                            }
                            last = merge(lists, [distance, far.all(T::carrying(point as u32))]);
                        }
                    });
                }
                for (lane, query) in (start..end).enumerate() {
                    for (rank, [distance, point]) in lists.iter().enumerate() {
                        *self.distances.from(query, rank).first = distance.lanes()[lane % lanes];
                        *self.neighbours.from(query, rank).first =
                            point.lanes()[lane % lanes].carried();
                    }
                    // Infinite distances and NaN have entered no list.
                    if last.lanes()[lane % lanes] == T::INFINITY {
                        self.by_heap(pulp::Scalar, query);
                    }
                }
            }
        })
    }

    /// For one query.
    ///
    /// # Safety
    /// - The search is valid, and has this query. With SIMD, coordinates are neighbours.
    #[inline(never)]
    pub unsafe fn by_heap<S: Isa>(&self, simd: S, query: usize) {
        let (keys, indices) = (self.distances.row(query), self.neighbours.row(query));
        // SAFETY: the heap is the query's row of the outputs, and it gets at least k points.
        enter!(simd, unsafe {
            let (heap, points) = (Heap { keys, indices, len: self.k }, 0..self.count);
            for (seen, point) in points.filter(|&point| !self.is_own || point != query).enumerate()
            {
                heap.offer(seen, merit(self.distance(simd, query, point), -T::ZERO, point as u32));
            }
            heap.sort();
            for rank in 0..self.k {
                *keys.at(rank) = self.distance(simd, query, *indices.at(rank) as usize);
            }
        })
    }

    /// # Safety
    /// - The search is valid.
    #[inline(always)]
    pub unsafe fn by_lists(&self) {
        let Self { points, queries, count, is_own, width, .. } = *self;
        let has_loop =
            points.steps[1] == 1 && queries.steps[1] == 1 && (1..=CHAIN).contains(&width);
        // SAFETY: each query meets its candidates in order, as the later ones' lists do this one.
        unsafe {
            for query in 0..self.num_queries {
                // Until a list is full, its last place holds more than any distance.
                *self.distances.from(query, self.k - 1).first = T::of_bits(u64::MAX);
            }
            for query in 0..self.num_queries {
                for batch in parts_of(if is_own { query + 1 } else { 0 }..count, 4 * BATCH) {
                    let mut sums = MaybeUninit::<[T; 4 * BATCH]>::uninit();
                    let (sums, len) = (sums.as_mut_ptr().cast::<T>(), batch.end - batch.start);
                    let (from, rows) = (
                        queries.from(query, 0).first,
                        Line::new(points.from(batch.start, 0).first, points.steps[0]),
                    );
                    if !(has_loop && ScalarCore.distances(from, rows, [len, width], sums)) {
                        for (at, point) in batch.clone().enumerate() {
                            sums.add(at).write(self.distance(pulp::Scalar, query, point));
                        }
                    }
                    let own_seen = batch.start - usize::from(is_own);
                    self.offer(sums, len, [query, own_seen, batch.start], [0, 1]);
                    if is_own {
                        self.offer(sums, len, [batch.start, query, query], [1, 0]);
                    }
                }
            }
        }
    }

    /// Offers each of `len` distances to the list of a query, which has seen so many candidates, as
    /// that of a point. `steps` moves on the query, or else the other two.
    ///
    /// # Safety
    /// - The search is valid, and has these queries and points. `sums` has `len` distances.
    #[inline(always)]
    unsafe fn offer(
        &self,
        sums: *const T,
        len: usize,
        [query, seen, point]: [usize; 3],
        steps: [usize; 2],
    ) {
        let (k, mut last) = (self.k, self.distances.from(query, self.k - 1).first);
        for at in 0..len {
            let (seen, query) = (seen + at * steps[1], query + at * steps[0]);
            // SAFETY: a list holds as many as it has seen, up to k.
            unsafe {
                // Without a sign, the bits of distances are in order, with NaN last.
                let size = (*sums.add(at)).bits() & ((-T::ZERO).bits() - 1);
                if size < (*last).bits() {
                    let distance = size.min(T::NAN.bits());
                    let (Line { first, step }, points) =
                        (self.distances.row(query), self.neighbours.row(query));
                    let (before, point) = (seen.min(k - 1), (point + at * steps[1]) as u32);
                    match T::IS_SINGLE {
                        true => insert(
                            (Line::new(first.cast(), step), points),
                            before,
                            distance as u32,
                            point,
                        ),
                        false => {
                            insert((Line::new(first.cast(), step), points), before, distance, point)
                        }
                    }
                }
            }
            last = last.wrapping_offset(self.distances.steps[0] * steps[0] as isize);
        }
    }

    /// # Safety
    /// - The search is valid, and has this query and point. With SIMD, coordinates are neighbours.
    #[inline(always)]
    unsafe fn distance<S: Isa>(&self, simd: S, query: usize, point: usize) -> T {
        let (a, b, mut sums) =
            (self.queries.row(query), self.points.row(point), LongSum::new(simd));
        for Range { start, end } in parts_of(0..self.width, Vector::<T, S>::LANES) {
            let prefix = (end - start < Vector::<T, S>::LANES)
                .then(|| Vector::<T, S>::prefix(simd, end - start));
            // SAFETY: both rows have these coordinates.
            let gap = unsafe {
                Vector::load(simd, prefix, a.at(start)) - Vector::load(simd, prefix, b.at(start))
            };
            sums.add(gap * gap);
        }
        sums.value().sum()
    }
}

/// Takes a distance and its point into each lane's list, and returns the last distances.
#[inline(always)]
fn merge<T: Lanes, S: Isa>(
    lists: &mut [[Vector<T, S>; 2]],
    new: [Vector<T, S>; 2],
) -> Vector<T, S> {
    let (mut moving, mut last) = (new, new[0]);
    for entry in lists {
        let (moves, [distance, point]) = (new[0].lt(entry[0]), *entry);
        last = moves.select(moving[0], distance);
        *entry = [last, moves.select(moving[1], point)];
        moving = [moves.select(distance, moving[0]), moves.select(point, moving[1])];
    }
    last
}

/// Moves the farther ones of the first `before` up by one, and puts the new one in the gap. Distances are
/// their bits here, which stay out of the FPU.
///
/// # Safety
/// - Both lines are writable for `before + 1` elements, of which all but the last are a sorted list.
#[inline(always)]
unsafe fn insert<B: Copy + Ord>(
    (distances, points): (Line<B>, Line<u32>),
    mut before: usize,
    distance: B,
    point: u32,
) {
    let mut distances = Line::new(distances.at(before), -distances.step);
    let mut points = Line::new(points.at(before), -points.step);
    // SAFETY: both lines start at the gap, and run back over `before` more elements.
    unsafe {
        while before >= 2 && distance < *distances.at(2) {
            let moved = (*distances.at(1), *distances.at(2), *points.at(1), *points.at(2));
            (*distances.first, *distances.at(1), *points.first, *points.at(1)) = moved;
            (distances, points, before) = (distances.skip(2), points.skip(2), before - 2);
        }
        if before > 0 && distance < *distances.at(1) {
            (*distances.first, *points.first) = (*distances.at(1), *points.at(1));
            (distances, points) = (distances.skip(1), points.skip(1));
        }
        (*distances.first, *points.first) = (distance, point);
    }
}
