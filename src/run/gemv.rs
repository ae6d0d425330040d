//! Matrix-vector products. One with long rows goes through long sums, a chain of columns at a time.

use core::ops::Range;

use crate::micro::gemv::MatVec;
use crate::micro::parts::{
    CHAIN, Lanes, Line, LongSums, MOST_LONG_SUMS, Matrix, Scaled, by_regions, parts_of,
};
use crate::micro::{Core, ScalarCore, on_core};
use crate::plan::{Machine, MatVecPlan, Sweep};
use crate::target::HAS_CACHES;
use crate::{Backend, Error, View, ViewMut};

/// `y = α·A·x + β·y`. With `transposed`, `A` is the transpose of `a`.
#[inline(always)]
pub fn multiply<T: Lanes>(
    backend: Backend,
    scales: [T; 2],
    a: &View<T>,
    transposed: bool,
    x: &View<T>,
    y: &mut ViewMut<T>,
) -> Result<(), Error> {
    let mut plan = MatVecPlan::new(a.layout(), transposed, x.layout(), y.layout())?;
    let finish;
    (plan.columns, finish) = Scaled::for_terms(plan.columns, scales);
    if plan.rows > 0 {
        // SAFETY: the plan has the lengths and steps of these three views.
        unsafe {
            MatVec::at(backend, [a.origin(), x.origin()], y.origin(), plan, finish).run(backend)
        }
    }
    Ok(())
}

impl<T: Lanes> MatVec<Scaled<T>> {
    #[inline(always)]
    pub(super) fn at(
        backend: Backend,
        [a, x]: [*const T; 2],
        y: *mut T,
        plan: MatVecPlan,
        finish: Scaled<T>,
    ) -> Self {
        let MatVecPlan { rows, columns, a_steps: [row_step, column_step], x_step, y_step } = plan;
        let (a, x, y) = (Line::new(a, row_step), Line::new(x, x_step), Line::new(y, y_step));
        Self {
            rows,
            columns,
            a,
            column_step,
            x,
            y,
            finish,
            streams: plan.streams(Machine::of::<T>(backend)),
        }
    }

    #[inline(always)]
    fn sweep(&self) -> Sweep {
        Sweep::choose([self.a.step, self.column_step], self.x.step)
    }

    /// # Safety
    /// - The product is valid.
    #[inline(never)]
    pub(super) unsafe fn run(&self, backend: Backend) {
        // SAFETY: `by_regions` passes rows of this product, and as many long sums.
        unsafe {
            if self.columns > CHAIN
                && self.columns > self.sweep().most_columns(Machine::of::<T>(backend).lanes())
            {
                self.by_regions(&mut |rows, long_sums| self.add_to(backend, rows, long_sums));
            } else {
                self.run_short(backend);
            }
        }
    }

    /// Writes `y` from the long sums that `add` leaves, for some rows at a time.
    ///
    /// # Safety
    /// - `y` is writable for `rows`.
    #[inline(never)]
    pub(super) unsafe fn by_regions(&self, add: &mut impl FnMut(&Range<usize>, &mut LongSums<T>)) {
        let y = Matrix { first: self.y.first, steps: [self.y.step, 0] };
        // Memory serves a row best if its parts follow soon after each other.
        let most_rows = if HAS_CACHES && self.sweep() == Sweep::Rows { 8 } else { MOST_LONG_SUMS };
        // SAFETY: the matrix is `y`, as one column.
        unsafe {
            by_regions(
                [&y, &y],
                [self.rows, 1],
                [most_rows, 1],
                self.finish,
                |[rows, _], long_sums| add(rows, long_sums),
            )
        }
    }

    /// Adds the products of `rows` to the long sums, and carries them.
    ///
    /// # Safety
    /// - The product is valid.
    /// - `rows` are among its own, and there are as many long sums.
    #[inline(always)]
    pub(super) unsafe fn add_to(
        &self,
        backend: Backend,
        rows: &Range<usize>,
        long_sums: &mut LongSums<T>,
    ) {
        debug_assert!(rows.end <= self.rows && long_sums.totals().len() == rows.len());
        for columns in
            parts_of(0..self.columns, self.sweep().most_columns(Machine::of::<T>(backend).lanes()))
        {
            let first = Line::new(self.a.at(rows.start), self.column_step).at(columns.start);
            let part = Self {
                rows: rows.len(),
                columns: columns.len(),
                a: Line::new(first, self.a.step),
                x: self.x.skip(columns.start),
                y: Line::new(long_sums.parts().as_mut_ptr(), 1),
                finish: Scaled::ADD,
                ..*self
            };
            // SAFETY: these are some of the rows and columns, and their long sums.
            unsafe { part.run_short(backend) };
            long_sums.carry();
        }
    }

    /// # Safety
    /// - The product is valid.
    #[inline(always)]
    unsafe fn run_short(&self, backend: Backend) {
        let narrowed = |width| Machine::of::<T>(backend).for_width(width).backend;
        // SAFETY: each sweep is chosen for the strides that its loop needs.
        unsafe {
            match self.sweep() {
                Sweep::Rows => on_core!(narrowed(self.columns), |core| core.dot_rows(self)),
                Sweep::Columns => on_core!(narrowed(self.rows), |core| core.sum_columns(self)),
                Sweep::Elements => ScalarCore.dot_elements(self),
            }
        }
    }
}
