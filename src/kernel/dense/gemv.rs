//! `y = α·A·x + β·y`. The strides of `A` choose between dot products of its rows and sums of its
//! columns.
//!
//! The order of a row's sum does not depend on how many rows there are, so that threads which share
//! the rows get the bits of one call.

use core::ops::Range;

use super::long_product::{by_regions, without_zero_factor};
use super::{Line, Matrix};
use crate::kernel::arch::{HAS_SIMD, Isa, dispatch};
use crate::kernel::checked_by_ops;
use crate::kernel::lanes::Lanes;
use crate::kernel::long_sum::{CHAIN, TALLY_LEN, Tally, parts_of};
use crate::kernel::unroll::unroll;
use crate::kernel::vector::Vector;
use crate::{Backend, View, ViewMut};

/// A matrix that outgrows the first-level cache is read as a few streams, each from its own part of
/// the matrix. Hardware prefetches those far better than neighbouring lines side by side.
const STREAM_FROM_BYTES: usize = 64 << 10;
/// A third-level cache feeds two streams best, if registers are wide enough for two sums to keep up.
/// The second level and memory do better with four.
const TWO_STREAM_BYTES: Range<usize> = 2 << 20..12 << 20;
/// Lines no longer than this are read in order anyway.
const SHORT_LINE_BYTES: usize = 512;

/// The columns that a scalar loop takes per trip, to spend less on counting.
const SCALAR_BURST: usize = 8;

/// With `transposed`, `A` is the transpose of `a`.
pub fn gemv<T: Lanes>(
    backend: Backend,
    scales: [T; 2],
    a: &View<T>,
    transposed: bool,
    x: &View<T>,
    y: &mut ViewMut<T>,
) {
    let (
        &[a_rows, a_columns],
        &[a_row_step, a_column_step],
        &[x_len],
        &[x_step],
        &[y_len],
        &[y_step],
    ) = (
        a.shape(),
        a.layout().strides(),
        x.shape(),
        x.layout().strides(),
        y.shape(),
        y.layout().strides(),
    )
    else {
        return;
    };
    let (rows, row_step, columns, column_step) = match transposed {
        false => (a_rows, a_row_step, a_columns, a_column_step),
        true => (a_columns, a_column_step, a_rows, a_row_step),
    };
    let fits =
        (x_len, y_len) == (columns, rows) && (columns == 0 || !(a.is_empty() || x.is_empty()));
    if y.is_empty() || !checked_by_ops(fits) {
        return;
    }
    let (columns, [alpha, beta]) = without_zero_factor(columns, scales);
    let (a, x, y) = (
        Line::new(a.origin(), row_step),
        Line::new(x.origin(), x_step),
        Line::new(y.origin(), y_step),
    );
    // SAFETY: each length and step was read from its own view.
    unsafe { Gemv { rows, columns, a, column_step, x, y, alpha, beta }.run(backend) }
}

#[derive(Clone, Copy)]
pub(super) struct Gemv<T> {
    pub rows: usize,
    pub columns: usize,
    /// The first element of each row.
    pub a: Line<T>,
    pub column_step: isize,
    pub x: Line<T>,
    pub y: Line<T>,
    pub alpha: T,
    pub beta: T,
}

impl<T: Lanes> Gemv<T> {
    /// # Safety
    /// `a`, `x` and `y` must hold the elements that `rows` and `columns` count, and `y` be
    /// writable. The same goes for every method here.
    #[inline(always)]
    pub unsafe fn run(&self, backend: Backend) {
        // SAFETY: the caller's contract.
        unsafe {
            if self.columns > CHAIN && self.columns > self.most_columns(backend) {
                self.by_regions(&mut |rows, tally| self.add_to(backend, rows, tally));
            } else {
                self.run_short(backend);
            }
        }
    }

    /// Writes `y` from the sums that `add` leaves in a tally, for some rows at a time.
    #[inline(always)]
    pub unsafe fn by_regions(&self, add: &mut impl FnMut(&Range<usize>, &mut Tally<T>)) {
        let (y, scales) =
            (Matrix { first: self.y.first, steps: [self.y.step, 0] }, [self.alpha, self.beta]);
        // Memory serves a row best if its parts follow soon after each other.
        let most_rows = if HAS_SIMD && self.takes_rows() { 8 } else { TALLY_LEN };
        // SAFETY: the caller's contract.
        unsafe {
            by_regions(y, [self.rows, 1], [most_rows, 1], scales, &mut |[rows, _], tally| {
                add(rows, tally)
            })
        }
    }

    /// Adds the products of `rows`, of which the tally must have as many, and carries them.
    #[inline(always)]
    pub unsafe fn add_to(&self, backend: Backend, rows: &Range<usize>, tally: &mut Tally<T>) {
        for columns in parts_of(0..self.columns, self.most_columns(backend)) {
            let first = Line::new(self.a.at(rows.start), self.column_step).at(columns.start);
            let part = Self {
                rows: rows.len(),
                columns: columns.len(),
                a: Line::new(first, self.a.step),
                x: self.x.skip(columns.start),
                y: Line::new(tally.parts().as_mut_ptr(), 1),
                alpha: T::ONE,
                beta: T::ONE,
                ..*self
            };
            // SAFETY: the caller's contract, and these are some of the columns.
            unsafe { part.run_short(backend) };
            tally.carry();
        }
    }

    #[inline(always)]
    fn takes_rows(&self) -> bool {
        self.column_step == 1 && (self.x.step == 1 || (HAS_SIMD && self.x.step == 0))
    }

    /// How many columns make a chain in each accumulator of a row.
    #[inline(always)]
    fn most_columns(&self, backend: Backend) -> usize {
        match backend.lanes::<T>() {
            lanes if self.takes_rows() => CHAIN * lanes,
            2.. if self.a.step == 1 => CHAIN * 2,
            _ => CHAIN,
        }
    }

    #[inline(always)]
    unsafe fn run_short(&self, backend: Backend) {
        // SAFETY: the caller's contract, and each loop gets the strides that it names.
        unsafe {
            if self.takes_rows() {
                dispatch!(backend.for_width::<T>(self.columns), |simd| self.by_rows(simd));
            } else if self.a.step == 1 {
                dispatch!(backend.for_width::<T>(self.rows), |simd| self.by_columns(simd));
            } else {
                self.by_elements();
            }
        }
    }

    /// `α·sum + β·y`, without reading `y` if β is 0.
    #[inline(always)]
    unsafe fn finish(&self, row: usize, sum: T) {
        let (y, scaled) = (self.y.at(row), self.alpha * sum);
        // SAFETY: the caller's contract.
        unsafe { *y = if self.beta == T::ZERO { scaled } else { scaled + self.beta * *y } }
    }

    /// As [`finish`](Self::finish), for four rows from `row` on.
    #[inline(always)]
    unsafe fn finish_four<S: Isa>(&self, row: usize, sums: [T; 4]) {
        // SAFETY: the caller's contract.
        unsafe {
            if const { !S::IS_SCALAR } && self.y.step == 1 && self.beta == T::ZERO {
                let [a, b, c, d] = sums;
                let scaled = [self.alpha * a, self.alpha * b, self.alpha * c, self.alpha * d];
                return self.y.at(row).cast::<[T; 4]>().write(scaled);
            }
            let [a, b, c, d] = sums;
            self.finish(row, a);
            self.finish(row + 1, b);
            self.finish(row + 2, c);
            self.finish(row + 3, d);
        }
    }

    #[inline(never)]
    unsafe fn by_elements(&self) {
        for row in 0..self.rows {
            let a = Line::new(self.a.at(row), self.column_step);
            // SAFETY: the caller's contract.
            unsafe {
                let sum =
                    (0..self.columns).fold(T::ZERO, |sum, at| sum + *a.at(at) * *self.x.at(at));
                self.finish(row, sum);
            }
        }
    }

    /// Rows must be contiguous, and `x` contiguous or, where the target has SIMD, broadcast.
    #[inline(never)]
    unsafe fn by_rows<S: Isa>(&self, simd: S) {
        simd.enter(
            #[inline(always)]
            // SAFETY: the caller's contract.
            move || unsafe {
                let (mut job, mut row) = (*self, 0);
                let repeated;
                if HAS_SIMD && job.x.step == 0 && job.columns > 0 {
                    repeated = Vector::splat(simd, *job.x.first);
                    job.x.first = repeated.lanes().as_ptr().cast_mut();
                }
                if const { !S::IS_SCALAR } {
                    row = match stream_count::<T, S>(job.rows, job.columns) {
                        2 => job.stream_rows::<S, 2>(simd),
                        4 => job.stream_rows::<S, 4>(simd),
                        _ => 0,
                    };
                    row = job.dot_rows::<S, 8>(simd, row);
                }
                row = job.dot_rows::<S, 4>(simd, row);
                job.dot_rows::<S, 1>(simd, row);
            },
        );
    }

    /// Takes the rows that divide evenly among `STREAMS`, and returns how many.
    #[inline(always)]
    unsafe fn stream_rows<S: Isa, const STREAMS: usize>(&self, simd: S) -> usize {
        let gap = self.rows / STREAMS;
        for first in 0..gap {
            let (a, y) = (self.a.skip(first).every(gap), self.y.skip(first).every(gap));
            // SAFETY: the caller's contract, and these are some of the rows.
            unsafe { Self { rows: STREAMS, a, y, ..*self }.dot_rows::<S, STREAMS>(simd, 0) };
        }
        gap * STREAMS
    }

    /// Takes groups of `R` rows from `row` on, sharing each load of `x`. Returns where they end.
    #[inline(always)]
    unsafe fn dot_rows<S: Isa, const R: usize>(&self, simd: S, mut row: usize) -> usize {
        const { assert!(R <= 2 || R.is_multiple_of(4)) };
        let lanes = Vector::<T, S>::LANES;
        let whole = self.columns / lanes * lanes;
        let tail = Vector::<T, S>::prefix(simd, self.columns - whole);
        let x_step = if HAS_SIMD { self.x.step as usize } else { 1 };
        let bursts = if S::IS_SCALAR { whole / SCALAR_BURST } else { 0 };
        while self.rows - row >= R {
            let (mut a, mut sums) = ([self.a.first; R], [Vector::zero(simd); R]);
            let mut x = self.x.first;
            unroll!(for index in 0..R {
                a[index] = self.a.at(row + index);
            });
            // SAFETY: the whole registers end at `whole`, and `tail` covers the other columns.
            unsafe {
                for _ in 0..bursts {
                    unroll!(for step in 0..SCALAR_BURST {
                        add_products(simd, &mut sums, None, (&a, step), x.add(step * x_step));
                    });
                    advance(&mut a, &mut x, SCALAR_BURST, x_step);
                }
                for _ in 0..whole / lanes - bursts * SCALAR_BURST {
                    add_products(simd, &mut sums, None, (&a, 0), x);
                    advance(&mut a, &mut x, lanes, x_step);
                }
                if whole < self.columns {
                    add_products(simd, &mut sums, Some(tail), (&a, 0), x);
                }
                let (fours, others) = sums.as_chunks::<4>();
                for (group, &four) in fours.iter().enumerate() {
                    self.finish_four::<S>(row + 4 * group, Vector::sum_each(four));
                }
                match *others {
                    [only] => self.finish(row, Vector::sum_each([only, only, only, only])[0]),
                    [a, b] => {
                        let [a, b, ..] = Vector::sum_each([a, b, a, b]);
                        self.finish(row, a);
                        self.finish(row + 1, b);
                    }
                    _ => {}
                }
            }
            row += R;
        }
        row
    }

    /// Columns must be contiguous.
    #[inline(never)]
    unsafe fn by_columns<S: Isa>(&self, simd: S) {
        simd.enter(
            #[inline(always)]
            // SAFETY: the caller's contract; each part takes some of the columns.
            move || unsafe {
                if const { S::IS_SCALAR } {
                    let row = self.sum_columns::<S, 4, 1>(simd, 0);
                    self.sum_columns::<S, 1, 1>(simd, row);
                    return;
                }
                let mut job = *self;
                // By the distance between columns, which is the same for any part of the rows.
                let streams = stream_count::<T, S>(job.columns, job.column_step.unsigned_abs());
                if streams > 0 && job.y.step == 1 {
                    match streams {
                        2 => job.stream_columns::<S, 2>(simd),
                        _ => job.stream_columns::<S, 4>(simd),
                    }
                    if job.columns == 0 {
                        return;
                    }
                }
                let mut row = 0;
                if const { S::REGISTER_COUNT >= 32 } {
                    row = job.sum_columns::<S, 8, 2>(simd, row);
                }
                row = job.sum_columns::<S, 4, 2>(simd, row);
                row = job.sum_columns::<S, 2, 2>(simd, row);
                job.sum_columns::<S, 1, 2>(simd, row);
            },
        );
    }

    /// Adds the columns that divide evenly among `STREAMS`, and leaves the job of adding the rest.
    /// Each column, and `y`, must be contiguous.
    #[inline(always)]
    unsafe fn stream_columns<S: Isa, const STREAMS: usize>(&mut self, simd: S) {
        let (columns, gap) = (Line::new(self.a.first, self.column_step), self.columns / STREAMS);
        for first in 0..gap {
            let (columns, x) = (columns.skip(first).every(gap), self.x.skip(first).every(gap));
            // SAFETY: the caller's contract, and these are some of the columns.
            unsafe { self.add_streams::<S, STREAMS>(simd, columns, x) };
            self.beta = T::ONE;
        }
        let done = gap * STREAMS;
        (self.a.first, self.x) = (columns.at(done), self.x.skip(done));
        self.columns -= done;
    }

    /// Takes the first `STREAMS` of `columns` and of `x`.
    #[inline(always)]
    unsafe fn add_streams<S: Isa, const STREAMS: usize>(
        &self,
        simd: S,
        columns: Line<T>,
        x: Line<T>,
    ) {
        let (lanes, mut factors) = (Vector::<T, S>::LANES, [Vector::zero(simd); STREAMS]);
        let whole = self.rows / lanes * lanes;
        // SAFETY: the whole registers end at `whole`, and the prefix covers the other rows.
        unsafe {
            for (index, factor) in factors.iter_mut().enumerate() {
                *factor = Vector::splat(simd, *x.at(index));
            }
            let mut row = 0;
            while row < whole {
                self.add_register(simd, columns, &factors, row, None);
                row += lanes;
            }
            if whole < self.rows {
                let tail = Vector::<T, S>::prefix(simd, self.rows - whole);
                self.add_register(simd, columns, &factors, whole, Some(tail));
            }
        }
    }

    /// One register of [`add_streams`](Self::add_streams), from `row` on.
    #[inline(always)]
    unsafe fn add_register<S: Isa, const STREAMS: usize>(
        &self,
        simd: S,
        columns: Line<T>,
        factors: &[Vector<T, S>; STREAMS],
        row: usize,
        prefix: Option<S::Prefix>,
    ) {
        let mut sum = Vector::zero(simd);
        // SAFETY: the caller's contract.
        unsafe {
            for (index, &factor) in factors.iter().enumerate() {
                sum = Vector::load_some(simd, prefix, columns.at(index).add(row))
                    .mul_add(factor, sum);
            }
            sum.store_scaled([self.alpha, self.beta], prefix, self.y.first.add(row));
        }
    }

    /// Takes tiles of `K` registers of `y` from `row` on, and returns where they end. A tile's last
    /// register may be partial. `CHAINS` columns are summed apart, so that no addition waits.
    #[inline(always)]
    unsafe fn sum_columns<S: Isa, const K: usize, const CHAINS: usize>(
        &self,
        simd: S,
        mut row: usize,
    ) -> usize {
        let lanes = Vector::<T, S>::LANES;
        while self.rows - row > (K - 1) * lanes {
            let len = (self.rows - row).min(K * lanes);
            let last = Vector::<T, S>::prefix(simd, len - (K - 1) * lanes);
            let columns = Line::new(self.a.first.wrapping_add(row), self.column_step);
            let (mut sums, mut at) = ([[Vector::zero(simd); K]; CHAINS], 0);
            // SAFETY: the tile holds `len` rows, and `at` stays below the number of columns.
            unsafe {
                while self.columns - at >= CHAINS {
                    unroll!(for chain in 0..CHAINS {
                        add_scaled(
                            simd,
                            &mut sums[chain],
                            last,
                            columns.at(at + chain),
                            *self.x.at(at + chain),
                        );
                    });
                    at += CHAINS;
                }
                for at in at..self.columns {
                    add_scaled(simd, &mut sums[0], last, columns.at(at), *self.x.at(at));
                }
                let mut totals = sums[0];
                for chain in sums.iter().skip(1) {
                    unroll!(for index in 0..K {
                        totals[index] = totals[index] + chain[index];
                    });
                }
                for (index, sum) in totals.iter().enumerate() {
                    let (first, prefix) = (row + index * lanes, (index + 1 == K).then_some(last));
                    if lanes == 1 {
                        self.finish(first, sum.first());
                    } else if self.y.step == 1 {
                        sum.store_scaled([self.alpha, self.beta], prefix, self.y.at(first));
                    } else {
                        for (lane, &sum) in sum.lanes().iter().enumerate().take(self.rows - first) {
                            self.finish(first + lane, sum);
                        }
                    }
                }
            }
            row += len;
        }
        row
    }
}

/// How many streams read `lines` lines of `len` elements: 2, 4, or 0 if they would not pay.
#[inline(always)]
fn stream_count<T, S: Isa>(lines: usize, len: usize) -> usize {
    let bytes = len.saturating_mul(lines).saturating_mul(size_of::<T>());
    if bytes <= STREAM_FROM_BYTES || len <= SHORT_LINE_BYTES / size_of::<T>() {
        0
    } else if const { S::U32_LANES >= 16 } && TWO_STREAM_BYTES.contains(&bytes) {
        2
    } else {
        4
    }
}

#[inline(always)]
fn advance<T, const R: usize>(rows: &mut [*mut T; R], x: &mut *mut T, by: usize, x_step: usize) {
    unroll!(for index in 0..R {
        rows[index] = rows[index].wrapping_add(by);
    });
    *x = x.wrapping_add(by * x_step);
}

/// Adds a register of each row from element `at` on, times that at `x`, to the row's sum.
///
/// # Safety
/// Those elements must be readable for the lanes of `prefix`, or all without one.
#[inline(always)]
unsafe fn add_products<T: Lanes, S: Isa, const R: usize>(
    simd: S,
    sums: &mut [Vector<T, S>; R],
    prefix: Option<S::Prefix>,
    (rows, at): (&[*mut T; R], usize),
    x: *const T,
) {
    // SAFETY: the caller's contract.
    unsafe {
        let x = Vector::load_some(simd, prefix, x);
        unroll!(for index in 0..R {
            sums[index] =
                Vector::load_some(simd, prefix, rows[index].add(at)).mul_add(x, sums[index]);
        });
    }
}

/// # Safety
/// `from` must start `K - 1` whole registers and then the lanes of `last`.
#[inline(always)]
unsafe fn add_scaled<T: Lanes, S: Isa, const K: usize>(
    simd: S,
    sums: &mut [Vector<T, S>; K],
    last: S::Prefix,
    from: *const T,
    factor: T,
) {
    // SAFETY: the caller's contract.
    let (values, factor) =
        (unsafe { Vector::load_tile::<K>(simd, last, from) }, Vector::splat(simd, factor));
    unroll!(for index in 0..K {
        sums[index] = values[index].mul_add(factor, sums[index]);
    });
}
