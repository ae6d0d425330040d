//! One scalar per node and edge: a row cannot fill a register, so the lanes go across edges.

use core::ops::Range;

use super::rows::FloatAggregation;
use crate::micro::parts::{Combine, Indices, Isa, Lanes, LongSum, Vector, enter};
use crate::micro::reduce::first_greatest;
use crate::target::MAX_WORDS;
use crate::{NO_EDGE, Reduce};

/// How many messages are computed ahead of the rows that reduce them.
const WINDOW: usize = 512;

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
    /// - The job is valid, and its operands have rows of one element that adjoin.
    /// - `position` does not fall from call to call, nor pass `limit`.
    #[inline(always)]
    unsafe fn at<S: Isa, C: Combine<T>>(
        &mut self,
        simd: S,
        job: &FloatAggregation<T>,
        position: usize,
    ) -> Vector<T, S> {
        debug_assert!(self.positions.start <= position && position <= self.limit);
        // SAFETY: the window ends by `limit`, and `values` has room for a register beyond it.
        unsafe {
            if position + Vector::<T, S>::LANES > self.positions.end
                && self.positions.end < self.limit
            {
                self.positions = position..self.limit.min(position + WINDOW);
                let done = self.compute::<S, C>(simd, job, position);
                self.compute::<_, C>(pulp::Scalar, job, done);
            }
            Vector::load(simd, None, self.values.as_ptr().add(position - self.positions.start))
        }
    }

    /// Where the first messages of `positions` lie side by side, and how many do.
    ///
    /// # Safety
    /// - The job is valid, and its operands have rows of one element that adjoin.
    /// - `positions` are edges, at least one, which start no earlier than those of the call before, and
    ///   end by `limit`.
    #[inline(always)]
    unsafe fn neighbours<S: Isa, C: Combine<T>>(
        &mut self,
        simd: S,
        job: &FloatAggregation<T>,
        Range { start, end }: Range<usize>,
    ) -> (*const T, usize) {
        if !C::READS_RHS && job.lhs.indices == Indices::POSITIONS {
            return (job.lhs.rows.at(start), end - start);
        }
        // SAFETY: `at` moves the window over `start`.
        unsafe {
            self.at::<S, C>(simd, job, start);
            (
                self.values.as_ptr().add(start - self.positions.start),
                end.min(self.positions.end) - start,
            )
        }
    }

    /// Fills in whole registers from `position` on, and returns where they end.
    ///
    /// # Safety
    /// - The job is valid, and its operands have rows of one element that adjoin.
    /// - `position` lies in the window, and that within the job's edges.
    #[inline(always)]
    unsafe fn compute<S: Isa, C: Combine<T>>(
        &mut self,
        simd: S,
        job: &FloatAggregation<T>,
        mut position: usize,
    ) -> usize {
        while position + Vector::<T, S>::LANES <= self.positions.end {
            // SAFETY: a whole register of edges is left in the window.
            unsafe {
                let (lhs, rhs) = (job.lhs.load(simd, position), job.rhs.load(simd, position));
                C::apply(job.op, lhs, rhs)
                    .store(None, self.values.as_mut_ptr().add(position - self.positions.start));
            }
            position += Vector::<T, S>::LANES;
        }
        position
    }
}

/// gspmm on the first element of each row of the job.
///
/// # Safety
/// - The job is valid, and its graph has `num_rows` rows.
/// - Its operands' rows adjoin.
#[inline(never)]
pub unsafe fn reduce_scalars<T: Lanes, S: Isa, C: Combine<T>>(
    simd: S,
    job: &FloatAggregation<T>,
    num_rows: usize,
) {
    // SAFETY: rows are taken in order, so positions never fall, and end at `limit`.
    enter!(simd, unsafe {
        let job = *job;
        let (first, limit) = (*job.indptr as usize, *job.indptr.add(num_rows) as usize);
        let messages =
            &mut Messages { positions: first..first, limit, values: [T::ZERO; WINDOW + MAX_WORDS] };
        for row in 0..num_rows {
            let positions = *job.indptr.add(row) as usize..*job.indptr.add(row + 1) as usize;
            *job.out.at(row) = match job.reduce {
                Reduce::Sum => total::<T, S, C>(simd, &job, messages, positions),
                Reduce::Mean => {
                    let degree = T::from_count(positions.len().max(1));
                    total::<T, S, C>(simd, &job, messages, positions) / degree
                }
                Reduce::Min | Reduce::Max => {
                    let (best, id) = winner::<T, S, C>(simd, &job, messages, positions);
                    if !job.arg.first.is_null() {
                        *job.arg.at(row) = id;
                    }
                    best
                }
            };
        }
    });
}

/// # Safety
/// - The job is valid, and its operands have rows of one element that adjoin.
/// - `positions` are edges, which start no earlier than those of the call before, and end by `limit`.
#[inline(always)]
unsafe fn total<T: Lanes, S: Isa, C: Combine<T>>(
    simd: S,
    job: &FloatAggregation<T>,
    messages: &mut Messages<T>,
    positions: Range<usize>,
) -> T {
    let Range { mut start, end } = positions;
    let mut sum = LongSum::new(simd);
    // SAFETY: `start` rises through `positions`.
    unsafe {
        // Messages that lie in a row need no window, and four registers share the wait for the sum.
        let lanes = Vector::<T, S>::LANES;
        while !C::READS_RHS && job.lhs.indices == Indices::POSITIONS && end - start > 4 * lanes {
            let first = job.lhs.rows.first.add(start);
            let front =
                Vector::load(simd, None, first) + Vector::load(simd, None, first.add(lanes));
            let first = first.add(2 * lanes);
            let back = Vector::load(simd, None, first) + Vector::load(simd, None, first.add(lanes));
            sum.add(front + back);
            start += 4 * lanes;
        }
        while end - start > lanes {
            sum.add(messages.at::<S, C>(simd, job, start));
            start += lanes;
        }
        (sum.value() + messages.at::<S, C>(simd, job, start).first_lanes_or(end - start, T::ZERO))
            .sum()
    }
}

/// The least or greatest message, and its edge.
///
/// # Safety
/// - The job is valid, and its operands have rows of one element that adjoin.
/// - `positions` are edges, which start no earlier than those of the call before, and end by `limit`.
#[inline(always)]
unsafe fn winner<T: Lanes, S: Isa, C: Combine<T>>(
    simd: S,
    job: &FloatAggregation<T>,
    messages: &mut Messages<T>,
    positions: Range<usize>,
) -> (T, u32) {
    let Range { mut start, end } = positions;
    if start == end {
        return (T::ZERO, NO_EDGE);
    }
    let is_min = job.reduce == Reduce::Min;
    let sign = Vector::splat(simd, if is_min { -T::ZERO } else { T::ZERO });
    let (mut best, mut position) = (-T::INFINITY, start);
    // SAFETY: `start` rises through `positions`. Lanes past `end` are -inf, which beats nothing.
    unsafe {
        while start < end {
            let mut count = (end - start).min(Vector::<T, S>::LANES);
            let (value, lane) = if end - start > 4 * count {
                let first;
                (first, count) = messages.neighbours::<S, C>(simd, job, start..end);
                first_greatest(first, count, sign, true)
            } else {
                (messages.at::<S, C>(simd, job, start) ^ sign)
                    .first_lanes_or(count, -T::INFINITY)
                    .first_max()
            };
            if value.beats(best) {
                (best, position) = (value, start + lane);
            }
            start += count;
        }
        (if is_min { -best } else { best }, job.edge_ids.at(position) as u32)
    }
}
