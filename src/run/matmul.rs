//! Matrix products. A deep one goes through a tally, a region at a time.

use crate::micro::gemv::MatVec;
use crate::micro::matmul::MatMul;
use crate::micro::parts::*;
use crate::micro::{Core, on_core};
use crate::plan::{Machine, MatMulPlan, turned};
use crate::target::HAS_ROOM;
use crate::{Backend, Error, View, ViewMut};

/// The rows and columns of a long product that are summed together. They are whole tiles.
const REGION: [usize; 2] = if HAS_ROOM { [24, 64] } else { [4, 4] };

/// `C = α·A·B + β·C`. With `b_transposed`, `B` is the transpose of `b`.
#[inline(never)]
pub fn multiply<T: Lanes>(
    backend: Backend,
    scales: [T; 2],
    a: &View<T>,
    b: &View<T>,
    b_transposed: bool,
    c: &mut ViewMut<T>,
) -> Result<(), Error> {
    let Some(plan) = MatMulPlan::new(a.layout(), b.layout(), b_transposed, c.layout())? else {
        return Ok(());
    };
    let (MatMulPlan { rows, columns, steps, .. }, c) = (plan, c.origin());
    let ([a, b], (depth, finish)) =
        (turned([a.origin(), b.origin()], plan.is_swapped), Scaled::for_terms(plan.depth, scales));
    let matrix = |first: *const T, steps| Matrix { first: first.cast_mut(), steps };
    let product = MatMul {
        rows,
        depth,
        columns,
        a: matrix(a, steps[0]),
        b: matrix(b, steps[1]),
        c: matrix(c, steps[2]),
        finish,
    };
    // SAFETY: the plan has the lengths and steps of these three views, and gives SIMD only
    // contiguous rows of `c`.
    unsafe {
        match (MatMulPlan { depth, ..plan }.as_mat_vec(), plan.backend(Machine::of::<T>(backend))) {
            (Some(column), _) => MatVec::at(backend, [a, b], c, column, finish).run(backend),
            (None, (backend, most)) if depth > most => product.run_long(backend, most),
            (None, (backend, _)) => product.run_short(backend),
        }
    }
    Ok(())
}

impl<T: Lanes> MatMul<Scaled<T>> {
    /// # Safety
    /// - The product is valid.
    /// - With SIMD, the rows of `c` are contiguous.
    #[inline(never)]
    unsafe fn run_short(&self, backend: Backend) {
        // SAFETY: `multiply` asks the same.
        on_core!(backend, |core| unsafe { core.multiply(self) });
    }

    /// # Safety
    /// - The product is valid.
    #[inline(never)]
    unsafe fn run_long(&self, backend: Backend, most_depth: usize) {
        let lens = [self.rows, self.columns];
        // SAFETY: each part is some rows, columns and depth of this product, into a tally of its
        // size.
        unsafe {
            by_regions(self.c, lens, REGION, self.finish, &mut |[rows, columns], tally| {
                for terms in parts_of(0..self.depth, most_depth) {
                    let steps = [columns.len() as isize, 1];
                    let part = Self {
                        rows: rows.len(),
                        depth: terms.len(),
                        columns: columns.len(),
                        a: self.a.from(rows.start, terms.start),
                        b: self.b.from(terms.start, columns.start),
                        c: Matrix { first: tally.parts().as_mut_ptr(), steps },
                        finish: Scaled::ADD,
                    };
                    part.run_short(backend);
                    tally.carry();
                }
            });
        }
    }
}
