//! `y = α·A·x + β·y`. The strides of `A` choose between dot products of its rows and sums of its
//! columns.
//!
//! The order of a row's sum does not depend on how many rows there are, so that threads which share
//! the rows get the bits of one call.

use super::parts::{Isa, Lanes, Line, Precision, Scaled, Vector, enter};
use crate::hints::unroll;
use crate::target::HAS_ROOM;

/// The columns that a scalar loop takes per trip, to spend less on counting.
const SCALAR_BURST: usize = 8;

/// It is *valid* if `a` and `x` hold the elements that `rows` and `columns` count, and `y` is
/// writable for `rows`.
#[derive(Clone, Copy)]
pub struct MatVec<P: Precision> {
    pub rows: usize,
    pub columns: usize,
    /// The first element of each row.
    pub a: Line<P::Load>,
    pub column_step: isize,
    pub x: Line<P::Load>,
    pub y: Line<P::Store>,
    pub finish: P,
    /// With SIMD, how many parts of the matrix are read side by side: 2, 4, or 0 for none. In place of
    /// four, columns take eight, since each trip also updates `y`.
    pub streams: u8,
}

impl<T: Lanes> MatVec<Scaled<T>> {
    /// # Safety
    /// - The product is valid.
    #[inline(never)]
    pub unsafe fn by_elements(&self) {
        for row in 0..self.rows {
            let a = Line::new(self.a.at(row), self.column_step);
            // SAFETY: the row and the columns are among those counted.
            unsafe {
                let sum =
                    (0..self.columns).fold(T::ZERO, |sum, at| sum + *a.at(at) * *self.x.at(at));
                self.write(row, sum);
            }
        }
    }

    /// # Safety
    /// - The product is valid.
    /// - Rows are contiguous, and `x` is contiguous or, with `HAS_ROOM`, repeats one element.
    #[inline(never)]
    pub unsafe fn by_rows<S: Isa>(&self, simd: S) {
        // SAFETY: a repeated `x` now points at a whole register, which outlives the loops.
        enter!(simd, unsafe {
            let (mut job, mut row) = (*self, 0);
            let repeated;
            if HAS_ROOM && job.x.step == 0 && job.columns > 0 {
                repeated = Vector::splat(simd, *job.x.first);
                job.x.first = repeated.lanes().as_ptr().cast_mut();
            }
            if const { !S::IS_SCALAR } {
                row = match job.streams {
                    2 => job.stream_rows::<S, 2>(simd),
                    4 => job.stream_rows::<S, 4>(simd),
                    _ => 0,
                };
                row = job.dot_rows::<S, 8>(simd, row);
            }
            row = job.dot_rows::<S, 4>(simd, row);
            job.dot_rows::<S, 1>(simd, row);
        });
    }

    /// Takes the rows that divide evenly among `STREAMS`, and returns how many.
    ///
    /// # Safety
    /// - The product is valid.
    /// - Rows are contiguous. So is `x`, or its step is 0 and it starts a whole register.
    #[inline(always)]
    unsafe fn stream_rows<S: Isa, const STREAMS: usize>(&self, simd: S) -> usize {
        let gap = self.rows / STREAMS;
        for first in 0..gap {
            let (a, y) = (self.a.skip(first).every(gap), self.y.skip(first).every(gap));
            // SAFETY: these are `STREAMS` of the rows.
            unsafe { Self { rows: STREAMS, a, y, ..*self }.dot_rows::<S, STREAMS>(simd, 0) };
        }
        gap * STREAMS
    }

    /// # Safety
    /// - The product is valid.
    /// - Columns are contiguous.
    #[inline(never)]
    pub unsafe fn by_columns<S: Isa>(&self, simd: S) {
        // SAFETY: streams are taken only with a contiguous `y`, and leave a valid product.
        enter!(simd, unsafe {
            if const { S::IS_SCALAR } {
                let row = self.sum_columns::<S, 4, 1>(simd, 0);
                self.sum_columns::<S, 1, 1>(simd, row);
                return;
            }
            let mut job = *self;
            if job.streams > 0 && job.y.step == 1 {
                match job.streams {
                    2 => job.stream_columns::<S, 2>(simd),
                    _ => job.stream_columns::<S, 8>(simd),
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
        });
    }

    /// Adds the columns that divide evenly among `STREAMS`, and leaves the job of adding the rest.
    ///
    /// # Safety
    /// - The product is valid.
    /// - Columns and `y` are contiguous.
    #[inline(always)]
    unsafe fn stream_columns<S: Isa, const STREAMS: usize>(&mut self, simd: S) {
        debug_assert!(self.a.step == 1 && self.y.step == 1);
        let (columns, gap) = (Line::new(self.a.first, self.column_step), self.columns / STREAMS);
        for first in 0..gap {
            let (columns, x) = (columns.skip(first).every(gap), self.x.skip(first).every(gap));
            // SAFETY: these are `STREAMS` of the columns.
            unsafe { self.add_streams::<S, STREAMS>(simd, columns, x) };
            self.finish.beta = T::ONE;
        }
        let done = gap * STREAMS;
        (self.a.first, self.x) = (columns.at(done), self.x.skip(done));
        self.columns -= done;
    }

    /// # Safety
    /// - The product is valid.
    /// - Columns and `y` are contiguous.
    /// - `columns` and `x` start `STREAMS` columns of the product, and their factors.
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

    /// # Safety
    /// - The product is valid.
    /// - Columns and `y` are contiguous.
    /// - `columns` and `x` start `STREAMS` columns of the product, and their factors.
    /// - The lanes of `prefix`, or all without one, are rows from `row` on.
    #[inline(always)]
    unsafe fn add_register<S: Isa, const STREAMS: usize>(
        &self,
        simd: S,
        columns: Line<T>,
        factors: &[Vector<T, S>; STREAMS],
        row: usize,
        prefix: Option<S::Prefix>,
    ) {
        debug_assert!(row < self.rows);
        let mut sum = Vector::zero(simd);
        // SAFETY: each column, and `y`, has those rows.
        unsafe {
            for (index, &factor) in factors.iter().enumerate() {
                sum = Vector::load(simd, prefix, columns.at(index).add(row)).mul_add(factor, sum);
            }
            self.finish.store(sum, prefix, self.y.first.add(row));
        }
    }
}

impl<P: Precision> MatVec<P> {
    /// Takes groups of `R` rows from `row` on, sharing each load of `x`. Returns where they end.
    ///
    /// # Safety
    /// - The product is valid.
    /// - `row` is at most `rows`.
    /// - Rows are contiguous. So is `x`, or its step is 0 and it starts a whole register.
    #[inline(always)]
    pub unsafe fn dot_rows<S: Isa, const R: usize>(&self, simd: S, mut row: usize) -> usize {
        debug_assert!(row <= self.rows && self.column_step == 1 && matches!(self.x.step, 0 | 1));
        const { assert!(R <= 2 || R.is_multiple_of(4)) };
        let lanes = Vector::<P::Sum, S>::LANES;
        let whole = self.columns / lanes * lanes;
        let tail = P::tail(simd, self.columns - whole);
        let x_step = if HAS_ROOM { self.x.step as usize } else { 1 };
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
                        add_products::<P, S, R>(
                            simd,
                            &mut sums,
                            None,
                            (&a, step),
                            x.add(step * x_step),
                        );
                    });
                    advance(&mut a, &mut x, SCALAR_BURST, x_step);
                }
                for _ in 0..whole / lanes - bursts * SCALAR_BURST {
                    add_products::<P, S, R>(simd, &mut sums, None, (&a, 0), x);
                    advance(&mut a, &mut x, lanes, x_step);
                }
                if whole < self.columns {
                    add_products::<P, S, R>(simd, &mut sums, Some(tail), (&a, 0), x);
                }
                let (fours, others) = sums.as_chunks::<4>();
                for (group, &four) in fours.iter().enumerate() {
                    self.write_group::<S, 4>(row + 4 * group, Vector::sum_each(four));
                }
                match *others {
                    [only] => self.write(row, Vector::sum_each([only, only, only, only])[0]),
                    [a, b] => {
                        let [a, b, ..] = Vector::sum_each([a, b, a, b]);
                        self.write(row, a);
                        self.write(row + 1, b);
                    }
                    _ => {}
                }
            }
            row += R;
        }
        row
    }

    /// Takes tiles of `K` registers of `y` from `row` on, and returns where they end. A tile's last
    /// register may be partial. `CHAINS` columns are summed apart, so that no addition waits.
    ///
    /// # Safety
    /// - The product is valid.
    /// - Columns are contiguous.
    /// - `row` is at most `rows`.
    #[inline(always)]
    pub unsafe fn sum_columns<S: Isa, const K: usize, const CHAINS: usize>(
        &self,
        simd: S,
        mut row: usize,
    ) -> usize {
        debug_assert!(row <= self.rows && self.a.step == 1);
        let lanes = Vector::<P::Sum, S>::LANES;
        while self.rows - row > (K - 1) * lanes {
            let len = (self.rows - row).min(K * lanes);
            let last = P::tail(simd, len - (K - 1) * lanes);
            let columns = Line::new(self.a.first.wrapping_add(row), self.column_step);
            let (mut sums, mut at) = ([[Vector::zero(simd); K]; CHAINS], 0);
            // SAFETY: the tile holds `len` rows, and `at` stays below the number of columns.
            unsafe {
                while self.columns - at >= CHAINS {
                    unroll!(for chain in 0..CHAINS {
                        self.add_column(simd, &mut sums[chain], last, columns, at + chain);
                    });
                    at += CHAINS;
                }
                for at in at..self.columns {
                    self.add_column(simd, &mut sums[0], last, columns, at);
                }
                let mut totals = sums[0];
                for chain in sums.iter().skip(1) {
                    unroll!(for index in 0..K {
                        totals[index] = totals[index] + chain[index];
                    });
                }
                if lanes > 1 && self.y.step == 1 {
                    unroll!(for index in 0..K {
                        let to = self.y.first.add(row + index * lanes);
                        self.finish.store(totals[index], (index + 1 == K).then_some(last), to);
                    });
                } else {
                    for (index, sum) in totals.into_iter().enumerate() {
                        let first = row + index * lanes;
                        let count = if lanes == 1 { 1 } else { self.rows - first };
                        for (lane, &sum) in sum.lanes().iter().enumerate().take(count) {
                            self.write(first + lane, sum);
                        }
                    }
                }
            }
            row += len;
        }
        row
    }

    /// Adds a tile of column `at`, times its element of `x`, to `sums`.
    ///
    /// # Safety
    /// - `at` is below `self.columns`.
    /// - Each of `columns` starts `K - 1` whole registers, and then the lanes of `last`.
    #[inline(always)]
    unsafe fn add_column<S: Isa, const K: usize>(
        &self,
        simd: S,
        sums: &mut [Vector<P::Sum, S>; K],
        last: P::Tail<S>,
        columns: Line<P::Load>,
        at: usize,
    ) {
        debug_assert!(at < self.columns);
        // SAFETY: `x` has an element for the column, and only the last register is partial.
        unsafe {
            let factor = Vector::splat(simd, P::widen(*self.x.at(at)));
            unroll!(for index in 0..K {
                let from = columns.at(at).add(index * Vector::<P::Sum, S>::LANES);
                let values = P::load(simd, (index + 1 == K).then_some(last), from);
                sums[index] = values.mul_add(factor, sums[index]);
            });
        }
    }

    /// # Safety
    /// - `y` is writable at `row`.
    #[inline(always)]
    pub(super) unsafe fn write(&self, row: usize, sum: P::Sum) {
        debug_assert!(row < self.rows);
        // SAFETY: a scalar register is that one element.
        unsafe { self.finish.store(Vector::splat(pulp::Scalar, sum), None, self.y.at(row)) }
    }

    /// # Safety
    /// - `y` is writable at `ROWS` rows from `row` on.
    #[inline(always)]
    unsafe fn write_group<S: Isa, const ROWS: usize>(&self, row: usize, sums: [P::Sum; ROWS]) {
        // SAFETY: these are those rows.
        unsafe {
            // Knowing both, the compiler makes one store of them.
            if const { !S::IS_SCALAR } && self.y.step == 1 && !self.finish.reads_output() {
                let whole = Self { y: Line::new(self.y.first, 1), ..*self };
                unroll!(for index in 0..ROWS {
                    whole.write(row + index, sums[index]);
                });
            } else {
                unroll!(for index in 0..ROWS {
                    self.write(row + index, sums[index]);
                });
            }
        }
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
/// - Those elements are readable for the lanes of `tail`, or all without one.
#[inline(always)]
unsafe fn add_products<P: Precision, S: Isa, const R: usize>(
    simd: S,
    sums: &mut [Vector<P::Sum, S>; R],
    tail: Option<P::Tail<S>>,
    (rows, at): (&[*mut P::Load; R], usize),
    x: *const P::Load,
) {
    // SAFETY: each load covers just those lanes.
    unsafe {
        let x = P::load(simd, tail, x);
        unroll!(for index in 0..R {
            sums[index] = P::load(simd, tail, rows[index].add(at)).mul_add(x, sums[index]);
        });
    }
}
