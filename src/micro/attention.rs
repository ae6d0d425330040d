//! Attention, without an array for all edges.
//!
//! Most rows are shorter than a register, so an online softmax of each would leave the lanes of its
//! exponentials idle. Whole rows are taken a block at a time instead, through buffers on the stack:
//!
//! ```text
//! for each block of rows with up to EDGES edges, and up to HEADS heads:
//!     for four heads at once, or else for each:
//!         raw[edge] = the source's term, or a dot product      flat, in `run::attention`
//!         weights[edge] = score − the greatest of its row      row by row
//!         weights = exp(weights)                               flat
//!     for each tile of up to TILE registers, of any of those heads:
//!         for each row:
//!             out[row] = Σ weights[edge] · values[source] / Σ weights[edge]
//! ```
//!
//! A row with more edges is scored twice: for its greatest score, and for its sums.

use super::parts::{CHAIN, Isa, Lanes, Line, Matrix, Vector, edges_ahead, enter, exp, stay_rolled};
use super::softmax::at_least_one;
use crate::hints::{Cache, prefetch, unroll};
use crate::target::{HAS_ROOM, MAX_WORDS};

pub const EDGES: usize = if HAS_ROOM { CHAIN } else { 32 };
pub const HEADS: usize = if HAS_ROOM { 4 } else { 1 };
pub const TILE: usize = 4;

/// A value for each edge of a block, and room for a register that starts at its end.
pub type PerEdge<T> = [T; EDGES + MAX_WORDS];

/// `ends` is a part of a graph's `indptr`: at least two entries that never fall, and span at most
/// [`EDGES`].
#[inline(always)]
fn first_position(ends: &[u32]) -> usize {
    debug_assert!(ends.len() > 1 && ends.is_sorted());
    debug_assert!((ends[ends.len() - 1] - ends[0]) as usize <= EDGES);
    ends.first().map_or(0, |&first| first as usize)
}

/// Turns the raw scores of some heads into weights.
#[derive(Clone, Copy)]
pub struct Weigher<T> {
    /// What each row adds to the raw scores of its edges, with a column for each head.
    pub own: Matrix<T>,
    /// What a negative sum is multiplied by, and what any other.
    pub slopes: [T; 2],
    /// A row's greatest score counts as no less. It is above −∞, so that all −∞ gives zeros and not NaN.
    pub least: T,
}

impl<T: Lanes> Weigher<T> {
    /// Takes `H` heads together, which share the branches of each row. Returns the greatest score of the
    /// last row in the first of them.
    ///
    /// # Safety
    /// - `ends` has at least two entries, which never fall and span at most [`EDGES`].
    /// - `own` has `H` columns for each row that they bound.
    #[inline(never)]
    pub unsafe fn weigh<S: Isa, const H: usize>(
        self,
        simd: S,
        ends: &[u32],
        raw: &[PerEdge<T>; H],
        weights: &mut [PerEdge<T>; H],
    ) -> T {
        let first = first_position(ends);
        // SAFETY: no register starts past `EDGES`, where each buffer has room for one more.
        enter!(simd, unsafe {
            let (lanes, least) = (Vector::<T, S>::LANES, Vector::splat(simd, self.least));
            let (mut most, mut start) = ([least; H], 0);
            for (row, &end) in ends.iter().skip(1).enumerate() {
                let (end, mut own, mut front) = (end as usize - first, [least; H], [least; H]);
                unroll!(for head in 0..H {
                    own[head] = least.all(*self.own.from(row, head).first);
                    front[head] = self.score(&raw[head], start, own[head]);
                    most[head] = least.raised_to(first_scores(front[head], end - start));
                });
                let mut at = start + lanes;
                while at < end {
                    unroll!(for head in 0..H {
                        let scores = self.score(&raw[head], at, own[head]);
                        most[head] = most[head].raised_to(first_scores(scores, end - at));
                    });
                    at += lanes;
                    stay_rolled::<S>();
                }
                // What lands past the row's end is overwritten by the next row.
                unroll!(for head in 0..H {
                    most[head] = most[head].greatest();
                    (front[head] - most[head]).store(None, weights[head].as_mut_ptr().add(start));
                });
                at = start + lanes;
                while at < end {
                    unroll!(for head in 0..H {
                        let scores = self.score(&raw[head], at, own[head]);
                        (scores - most[head]).store(None, weights[head].as_mut_ptr().add(at));
                    });
                    at += lanes;
                    stay_rolled::<S>();
                }
                start = end;
            }
            for weights in weights.iter_mut().map(|weights| weights.as_mut_ptr()) {
                let mut at = 0;
                while at < start {
                    exp(simd, Vector::load(simd, None, weights.add(at)))
                        .store(None, weights.add(at));
                    at += lanes;
                }
            }
            most[0].first()
        })
    }

    /// # Safety
    /// - `at` is at most [`EDGES`].
    #[inline(always)]
    unsafe fn score<S: Isa>(self, raw: &PerEdge<T>, at: usize, own: Vector<T, S>) -> Vector<T, S> {
        // SAFETY: the buffer has room for a register there.
        let sum = unsafe { Vector::load(own.simd, None, raw.as_ptr().add(at)) } + own;
        sum * sum.lt(sum.all(T::ZERO)).select(sum.all(self.slopes[0]), sum.all(self.slopes[1]))
    }
}

/// Up to `count` scores, and then lanes that cannot be the greatest.
#[inline(always)]
fn first_scores<T: Lanes, S: Isa>(scores: Vector<T, S>, count: usize) -> Vector<T, S> {
    scores.first_lanes_or(count.min(Vector::<T, S>::LANES), -T::INFINITY)
}

/// Up to a register of neighbouring columns of one head.
#[derive(Clone, Copy, Default)]
pub struct Columns {
    /// Which of the block's weights they take.
    pub head: usize,
    pub len: usize,
    /// Within a row of the values, and of the output.
    pub offsets: [isize; 2],
}

/// The weighted sums of a block of rows.
#[derive(Clone, Copy)]
pub struct Sums<'a, T> {
    pub ends: &'a [u32],
    /// Of each position of the graph.
    pub sources: &'a [u32],
    pub weights: &'a [PerEdge<T>; HEADS],
    pub values: Line<T>,
    pub out: Line<T>,
    /// Positions below this one prefetch.
    pub prefetch_end: usize,
    /// By the sum of the weights.
    pub divides: bool,
}

impl<T: Lanes> Sums<'_, T> {
    /// # Safety
    /// - `ends` has at least two entries, which never fall and span at most [`EDGES`] of `sources`.
    /// - `values` has a row for each source, and `out` a writable one for each row of `ends`.
    /// - Each of `tile` has from one to a register of neighbours, which lie within those rows.
    /// - A source lies `MOST_AHEAD` after each position that prefetches.
    #[inline(always)]
    pub unsafe fn write<S: Isa>(&self, simd: S, tile: &[Columns]) {
        // SAFETY: each loop gets some of those columns.
        unsafe {
            match *tile {
                [a, b, c, d] if tile.iter().all(|part| part.len == Vector::<T, S>::LANES) => {
                    self.write_tile::<S, 4, true>(simd, [a, b, c, d])
                }
                [a, b, c, d] if const { !S::IS_SCALAR } => {
                    self.write_tile::<S, 4, false>(simd, [a, b, c, d])
                }
                [a, b, c] if const { !S::IS_SCALAR } => {
                    self.write_tile::<S, 3, false>(simd, [a, b, c])
                }
                [a, b] if const { !S::IS_SCALAR } => self.write_tile::<S, 2, false>(simd, [a, b]),
                _ => {
                    tile.iter().for_each(|&columns| self.write_tile::<S, 1, false>(simd, [columns]))
                }
            }
        }
    }

    /// # Safety
    /// - `ends` has at least two entries, which never fall and span at most [`EDGES`] of `sources`.
    /// - `values` has a row for each source, and `out` a writable one for each row of `ends`.
    /// - Each of `tile` has from one to a register of neighbours, which lie within those rows.
    /// - A source lies `MOST_AHEAD` after each position that prefetches.
    /// - With `WHOLE`, each fills a register.
    #[inline(never)]
    unsafe fn write_tile<S: Isa, const K: usize, const WHOLE: bool>(
        &self,
        simd: S,
        tile: [Columns; K],
    ) {
        debug_assert!(tile.iter().all(|part| (1..=Vector::<T, S>::LANES).contains(&part.len)));
        let Self { ends, sources, weights, values, out, prefetch_end, divides } = *self;
        let first = first_position(ends);
        // SAFETY: each position has a source and, counted from `first`, a weight.
        enter!(simd, unsafe {
            let source = |position: usize| values.at(*sources.as_ptr().add(position) as usize);
            let mut prefixes = [None; K];
            let mut heads = [weights[0].as_ptr(); K];
            unroll!(for index in 0..K {
                prefixes[index] = (!WHOLE).then_some(Vector::<T, S>::prefix(simd, tile[index].len));
                let head = weights.get(tile[index].head).unwrap_or(&weights[0]);
                heads[index] = head.as_ptr().wrapping_sub(first);
            });
            let mut position = first;
            for (row, &end) in ends.iter().skip(1).enumerate() {
                let (mut sums, mut totals) = ([Vector::zero(simd); K], [T::ZERO; K]);
                while position < end as usize {
                    if !S::IS_SCALAR && position < prefetch_end {
                        let ahead = source(position + edges_ahead::<T>(K * Vector::<T, S>::LANES));
                        unroll!(for index in 0..K {
                            let line = ahead.wrapping_offset(tile[index].offsets[0]);
                            prefetch(line, Cache::First);
                        });
                        let last = tile[K - 1].offsets[0] + tile[K - 1].len as isize - 1;
                        prefetch(ahead.wrapping_offset(last), Cache::First);
                    }
                    let from = source(position);
                    unroll!(for index in 0..K {
                        let weight = Vector::splat(simd, *heads[index].wrapping_add(position));
                        let from = from.offset(tile[index].offsets[0]);
                        let terms = Vector::load(simd, prefixes[index], from);
                        sums[index] = terms.mul_add(weight, sums[index]);
                        totals[index] = totals[index] + weight.first();
                    });
                    position += 1;
                    stay_rolled::<S>();
                }
                unroll!(for index in 0..K {
                    let total = at_least_one(Vector::splat(pulp::Scalar, totals[index])).first();
                    let scale = if divides { T::ONE / total } else { T::ONE };
                    let to = out.at(row).offset(tile[index].offsets[1]);
                    (sums[index] * Vector::splat(simd, scale)).store(prefixes[index], to);
                });
            }
        });
    }
}
