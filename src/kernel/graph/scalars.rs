//! One scalar per node and edge: a row cannot fill a register, so the lanes go across edges.

use core::ops::Range;

use super::edge_blocks::Block;
use super::reducers::Job;
use super::{LHS, OUT, RHS, Reducer, Rows};
use crate::NO_EDGE;
use crate::kernel::Op;
use crate::kernel::arch::{Isa, MAX_WORDS};
use crate::kernel::indices::Indices;
use crate::kernel::lanes::Lanes;
use crate::kernel::long_sum::LongSum;
use crate::kernel::op::Combine;
use crate::kernel::vector::Vector;

/// How many messages are computed ahead of the rows that reduce them.
const WINDOW: usize = 512;

/// The scalars that the edges from `position` on have in `rows`.
///
/// # Safety
/// A whole register of edges must start at `position`, and the rows be one element apart.
#[inline(always)]
unsafe fn gather<T: Lanes, S: Isa>(
    simd: S,
    (rows, indices): (Rows<T>, Indices),
    position: usize,
) -> Vector<T, S> {
    // SAFETY: the caller's contract.
    unsafe {
        if indices.0.is_null() {
            return Vector::load(simd, rows.first.add(position));
        }
        Vector::from_fn(simd, |lane| *rows.first.add(*indices.0.add(position + lane) as usize))
    }
}

/// gsddmm on one element of each row of a block.
///
/// # Safety
/// Each row of the block must be one element, next to that of the row before.
pub unsafe fn map_scalars<T: Lanes, S: Isa, C: Combine>(
    simd: S,
    op: Op,
    block: &Block<T>,
    _len: usize,
) {
    simd.enter(
        #[inline(always)]
        // SAFETY: the caller's contract.
        move || unsafe {
            let done = map_registers::<T, S, C>(simd, op, *block, 0);
            if const { !S::IS_SCALAR } {
                map_registers::<T, _, C>(pulp::Scalar, op, *block, done);
            }
        },
    );
}

/// Takes whole registers of edges from `edge` on, and returns where they end.
///
/// # Safety
/// As for [`map_scalars`].
#[inline(always)]
unsafe fn map_registers<T: Lanes, S: Isa, C: Combine>(
    simd: S,
    op: Op,
    block: Block<T>,
    mut edge: usize,
) -> usize {
    let [lhs, rhs, out] =
        [block.rows[LHS].indexed(), block.rows[RHS].indexed(), block.rows[OUT].indexed()];
    while edge + Vector::<T, S>::LANES <= block.len {
        // SAFETY: a whole register of edges is left.
        unsafe {
            let results = C::apply(op, gather(simd, lhs, edge), gather(simd, rhs, edge));
            if out.1.0.is_null() {
                results.store(out.0.first.add(edge));
            } else {
                for (lane, &result) in results.lanes().iter().enumerate() {
                    *out.0.first.add(*out.1.0.add(edge + lane) as usize) = result;
                }
            }
        }
        edge += Vector::<T, S>::LANES;
    }
    edge
}

/// The messages of neighbouring edges. A row then takes them a register at a time, so that rows
/// of different degrees run the same instructions.
struct Messages<T> {
    positions: Range<usize>,
    /// Where the edges of the job's last row end.
    limit: usize,
    values: [T; WINDOW + MAX_WORDS],
}

impl<T: Lanes> Messages<T> {
    /// A register of messages from `position` on. Lanes past the job's last edge hold anything.
    ///
    /// # Safety
    /// `position` must not fall from call to call, nor pass `limit`.
    #[inline(always)]
    unsafe fn at<S: Isa, C: Combine>(
        &mut self,
        simd: S,
        job: &Job<T>,
        position: usize,
    ) -> Vector<T, S> {
        // SAFETY: the window ends by `limit`, and `values` has room for a register beyond it.
        unsafe {
            if position + Vector::<T, S>::LANES > self.positions.end
                && self.positions.end < self.limit
            {
                self.positions = position..self.limit.min(position + WINDOW);
                let done = self.compute::<S, C>(simd, job, position);
                self.compute::<_, C>(pulp::Scalar, job, done);
            }
            Vector::load(simd, self.values.as_ptr().add(position - self.positions.start))
        }
    }

    /// Fills in whole registers from `position` on, and returns where they end.
    ///
    /// # Safety
    /// `position` must lie in the window, and that within the job's edges.
    #[inline(always)]
    unsafe fn compute<S: Isa, C: Combine>(
        &mut self,
        simd: S,
        job: &Job<T>,
        mut position: usize,
    ) -> usize {
        while position + Vector::<T, S>::LANES <= self.positions.end {
            // SAFETY: a whole register of edges is left in the window.
            unsafe {
                let (lhs, rhs) = (
                    gather(simd, job.operands[LHS], position),
                    gather(simd, job.operands[RHS], position),
                );
                C::apply(job.op, lhs, rhs)
                    .store(self.values.as_mut_ptr().add(position - self.positions.start));
            }
            position += Vector::<T, S>::LANES;
        }
        position
    }
}

/// gspmm on the first element of each row of the job.
///
/// # Safety
/// The job's graph must have `num_rows` rows, and each operand's rows be one element apart.
#[inline(never)]
pub unsafe fn reduce_scalars<T: Lanes, S: Isa, C: Combine>(simd: S, job: &Job<T>, num_rows: usize) {
    simd.enter(
        #[inline(always)]
        // SAFETY: rows are taken in order, so positions never fall, and end at `limit`.
        move || unsafe {
            let job = *job;
            let (first, limit) = (*job.indptr as usize, *job.indptr.add(num_rows) as usize);
            let messages = &mut Messages {
                positions: first..first,
                limit,
                values: [T::ZERO; WINDOW + MAX_WORDS],
            };
            for row in 0..num_rows {
                let positions = *job.indptr.add(row) as usize..*job.indptr.add(row + 1) as usize;
                *job.out.at(row) = match job.reducer {
                    Reducer::Sum => total::<T, S, C>(simd, &job, messages, positions),
                    Reducer::Mean => {
                        let degree = T::from_count(positions.len().max(1));
                        total::<T, S, C>(simd, &job, messages, positions) / degree
                    }
                    Reducer::Min | Reducer::Max => {
                        let (best, id) = winner::<T, S, C>(simd, &job, messages, positions);
                        if !job.arg.first.is_null() {
                            *job.arg.at(row) = id;
                        }
                        best
                    }
                };
            }
        },
    );
}

/// # Safety
/// As for [`Messages::at`], for each of `positions`.
#[inline(always)]
unsafe fn total<T: Lanes, S: Isa, C: Combine>(
    simd: S,
    job: &Job<T>,
    messages: &mut Messages<T>,
    positions: Range<usize>,
) -> T {
    let Range { mut start, end } = positions;
    let mut sum = LongSum::new(simd);
    // SAFETY: the caller's contract.
    unsafe {
        while end - start > Vector::<T, S>::LANES {
            sum.add(messages.at::<S, C>(simd, job, start));
            start += Vector::<T, S>::LANES;
        }
        (sum.value() + messages.at::<S, C>(simd, job, start).first_lanes_or(end - start, T::ZERO))
            .sum()
    }
}

/// The least or greatest message, and its edge.
///
/// # Safety
/// As for [`total`].
#[inline(always)]
unsafe fn winner<T: Lanes, S: Isa, C: Combine>(
    simd: S,
    job: &Job<T>,
    messages: &mut Messages<T>,
    positions: Range<usize>,
) -> (T, u32) {
    let Range { mut start, end } = positions;
    if start == end {
        return (T::ZERO, NO_EDGE);
    }
    let is_min = job.reducer == Reducer::Min;
    let sign = Vector::splat(simd, if is_min { -T::ZERO } else { T::ZERO });
    let (mut best, mut position) = (-T::INFINITY, start);
    // SAFETY: the caller's contract. Lanes past `end` are -inf, which beats nothing.
    unsafe {
        while start < end {
            let count = (end - start).min(Vector::<T, S>::LANES);
            let candidates =
                (messages.at::<S, C>(simd, job, start) ^ sign).first_lanes_or(count, -T::INFINITY);
            let (value, lane) = candidates.first_max();
            if value.beats(best) {
                (best, position) = (value, start + lane);
            }
            start += count;
        }
        (if is_min { -best } else { best }, job.edge_ids.at(position) as u32)
    }
}
