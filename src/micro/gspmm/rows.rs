//! One tile of an output row stays in registers across that row's edges.

use core::ops::Range;

use super::tile::Tile;
use crate::hints::unroll;
use crate::micro::parts::{
    Combine, Gathered, Indices, Isa, Lanes, Line, Plain, Precision, Vector, edges_ahead,
    stay_rolled,
};
use crate::spec::Op;
use crate::{NO_EDGE, Reduce};

/// One gspmm, as addresses. It is *valid* if `indptr` and the indices are those of one graph, each
/// view has a row for all that they name, `out` and any `arg` are writable, and an edge lies
/// `MOST_AHEAD` after each position that prefetches.
#[derive(Clone, Copy)]
pub struct Aggregation<P: Precision> {
    pub op: Op,
    pub reduce: Reduce,
    pub indptr: *const u32,
    pub edge_ids: Indices,
    pub lhs: Gathered<P::Load>,
    pub rhs: Gathered<P::Sum>,
    pub out: Line<P::Store>,
    /// Null if the winning edges are not wanted.
    pub arg: Line<u32>,
    /// Positions below this one prefetch.
    pub prefetch_end: usize,
    pub finish: P,
}

pub type FloatAggregation<T> = Aggregation<Plain<T>>;

impl<P: Precision> Aggregation<P> {
    /// Reduces one tile of each of `rows`. It takes copies of the job and the tile, so that no store
    /// can seem to change them.
    ///
    /// # Safety
    /// - The job is valid, and `rows` lie within its graph.
    /// - `tile` lies within a row of each of its views.
    #[inline(always)]
    pub unsafe fn each_row<S: Isa, C: Combine<P::Sum>, R: ReduceRow<P>, const K: usize>(
        self,
        simd: S,
        tile: impl Tile<P, S, K>,
        rows: Range<usize>,
    ) {
        // SAFETY: `indptr` has one entry more than there are rows, and bounds their edges.
        unsafe {
            let mut start = *self.indptr.add(rows.start) as usize;
            for row in rows {
                let end = *self.indptr.add(row + 1) as usize;
                debug_assert!(start <= end);
                if !S::IS_SCALAR && start < self.prefetch_end {
                    tile.prefetch(self.out.at(row + 2).cast());
                }
                R::reduce::<S, C, K>(simd, &self, &tile, row, start..end);
                start = end;
            }
        }
    }

    /// The row of each operand for the edge at `position`.
    ///
    /// # Safety
    /// - The job is valid, and `position` is below its edge count.
    #[inline(always)]
    unsafe fn operand_rows<S: Isa, const K: usize>(
        &self,
        tile: &impl Tile<P, S, K>,
        position: usize,
    ) -> (*mut P::Load, *mut P::Sum) {
        let Self { lhs, rhs, .. } = *self;
        // SAFETY: each edge has its indices, and `prefetch_end` leaves room for the distance.
        unsafe {
            if !S::IS_SCALAR && position < self.prefetch_end {
                let later = position + edges_ahead::<P::Load>(K * Vector::<P::Sum, S>::LANES);
                tile.prefetch(lhs.rows.at(lhs.indices.at(later)));
            }
            (lhs.rows.at(lhs.indices.at(position)), rhs.rows.at(rhs.indices.at(position)))
        }
    }
}

/// Narrow rows wait for branches. The fewer are taken, and the more places a row can end at, the more
/// degrees a predictor can learn.
const fn edges_at_a_trip<S: Isa>(registers: usize) -> usize {
    if S::IS_SCALAR || registers > 2 { 1 } else { 4 / registers }
}

/// A row's loop over its edges, for a tile of `K` registers of `S`.
macro_rules! each_edge {
    ($position:ident in $positions:ident, $body:block) => {
        let mut $position = $positions.start;
        while $position < $positions.end {
            unroll!(for step in 0..(edges_at_a_trip::<S>(K)) {
                if step > 0 && $position == $positions.end {
                    break;
                }
                $body
                $position += 1;
            });
            stay_rolled::<S>();
        }
    };
}

pub trait ReduceRow<P: Precision> {
    /// The more common of its two reducers.
    const USUAL: Reduce;

    /// Writes one tile of output row `row` from the edges at `positions`.
    ///
    /// # Safety
    /// - The job is valid, and `positions` are the edges of its row `row`.
    /// - `tile` lies within a row of each of its views.
    unsafe fn reduce<S: Isa, C: Combine<P::Sum>, const K: usize>(
        simd: S,
        job: &Aggregation<P>,
        tile: &impl Tile<P, S, K>,
        row: usize,
        positions: Range<usize>,
    );
}

/// Sum and mean.
pub struct Total;

/// Max, and min as the max of negated messages. With `WINNERS` it can also store the winning edges.
pub struct Extreme<const WINNERS: bool>;

/// The transpose of a sum or mean, which is its gradient on sources. It reads a tile of the output, and
/// adds it to each edge's row of the left operand, which must be writable. It takes scaled contiguous tiles.
pub struct Transposed;

impl<P: Precision> ReduceRow<P> for Total {
    const USUAL: Reduce = Reduce::Sum;

    #[inline(always)]
    unsafe fn reduce<S: Isa, C: Combine<P::Sum>, const K: usize>(
        simd: S,
        job: &Aggregation<P>,
        tile: &impl Tile<P, S, K>,
        row: usize,
        positions: Range<usize>,
    ) {
        let degree = positions.end - positions.start;
        let mut sums = [Vector::zero(simd); K];
        // SAFETY: each position is an edge, and each index one of the `K` registers of the tile.
        unsafe {
            each_edge!(position in positions, {
                let rows = job.operand_rows(tile, position);
                unroll!(for index in 0..K {
                    let [lhs, rhs] = tile.load(simd, index, rows);
                    sums[index] = C::add_to(job.op, sums[index], lhs, rhs);
                });
            });
            if job.reduce == Reduce::Mean {
                unroll!(for index in 0..K {
                    sums[index] = sums[index].mean(degree.max(1));
                });
            }
            unroll!(for index in 0..K {
                tile.store(job.finish, index, job.out.at(row), sums[index]);
            });
        }
    }
}

impl<T: Lanes, const WINNERS: bool> ReduceRow<Plain<T>> for Extreme<WINNERS> {
    const USUAL: Reduce = Reduce::Max;

    #[inline(always)]
    unsafe fn reduce<S: Isa, C: Combine<T>, const K: usize>(
        simd: S,
        job: &FloatAggregation<T>,
        tile: &impl Tile<Plain<T>, S, K>,
        row: usize,
        positions: Range<usize>,
    ) {
        let sign = Vector::splat(simd, if job.reduce == Reduce::Min { -T::ZERO } else { T::ZERO });
        // SAFETY: each position is an edge, and each index one of the `K` registers of the tile.
        unsafe {
            // A first message of -inf ties with the start value, so the first edge starts as winner.
            let (start, first_id) = if positions.is_empty() {
                (sign, NO_EDGE)
            } else {
                (Vector::splat(simd, -T::INFINITY), job.edge_ids.at(positions.start) as u32)
            };
            let mut best = [start; K];
            let mut winners = [Vector::splat(simd, T::carrying(first_id)); K];
            each_edge!(position in positions, {
                let rows = job.operand_rows(tile, position);
                let id = Vector::splat(simd, T::carrying(job.edge_ids.at(position) as u32));
                unroll!(for index in 0..K {
                    let [lhs, rhs] = tile.load(simd, index, rows);
                    let message = C::apply(job.op, lhs, rhs) ^ sign;
                    if WINNERS {
                        winners[index] = message.beats(best[index]).select(id, winners[index]);
                    }
                    best[index] = best[index].max_then(message);
                });
            });
            unroll!(for index in 0..K {
                tile.store(job.finish, index, job.out.at(row), best[index] ^ sign);
                if WINNERS && !job.arg.first.is_null() {
                    let (offset, count) = tile.lanes_of_ids(index);
                    winners[index].store_ids(count, job.arg.at(row).offset(offset));
                }
            });
        }
    }
}

impl<T: Lanes> ReduceRow<Plain<T>> for Transposed {
    const USUAL: Reduce = Reduce::Sum;

    #[inline(always)]
    unsafe fn reduce<S: Isa, C: Combine<T>, const K: usize>(
        simd: S,
        job: &FloatAggregation<T>,
        tile: &impl Tile<Plain<T>, S, K>,
        row: usize,
        positions: Range<usize>,
    ) {
        let (mut shares, mut one) = ([Vector::zero(simd); K], T::ONE);
        // SAFETY: each position is an edge, and each index one of the `K` registers of the tile.
        unsafe {
            unroll!(for index in 0..K {
                shares[index] = tile.load(simd, index, (job.out.at(row), &raw mut one))[0];
                if job.reduce == Reduce::Mean {
                    shares[index] = shares[index].mean((positions.end - positions.start).max(1));
                }
            });
            each_edge!(position in positions, {
                let rows = job.operand_rows(tile, position);
                unroll!(for index in 0..K {
                    let [sums, weight] = tile.load(simd, index, rows);
                    tile.store(job.finish, index, rows.0, C::add_to(job.op, sums, shares[index], weight));
                });
            });
        }
    }
}
