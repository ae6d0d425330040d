//! Matrix products. A deep one goes through long sums, a region at a time.

use super::stage::{SQUARE_BYTES, Staged, by_blocks};
use crate::micro::elementwise::Panel;
use crate::micro::gemv::MatVec;
use crate::micro::matmul::MatMul;
use crate::micro::parts::{Axis, Lanes, Matrix, Precision, Scaled, by_regions, parts_of};
use crate::micro::{Core, on_core};
use crate::plan::{Machine, MatMulPlan, most_depth, turned};
use crate::target::{HAS_ROOM, HAS_SIMD};
use crate::{Backend, Error, View, ViewMut};

/// The rows and columns of a long product that are summed together. They are whole tiles.
const REGION: [usize; 2] = if HAS_ROOM { [24, 64] } else { [4, 4] };

/// `C = α·A·B + β·C`. With `b_transposed`, `B` is the transpose of `b`. A `bias` has an element for
/// each column, and takes the place of each old row of `C`.
#[inline(never)]
pub fn multiply<T: Lanes>(
    backend: Backend,
    scales: [T; 2],
    a: &View<T>,
    b: &View<T>,
    b_transposed: bool,
    bias: Option<&View<T>>,
    c: &mut ViewMut<T>,
) -> Result<(), Error> {
    let Some(plan) = MatMulPlan::new(a.layout(), b.layout(), b_transposed, c.layout())? else {
        return Ok(());
    };
    // Lanes need it in contiguous rows, whichever way the plan has turned the product.
    if let Some(bias) = bias.filter(|_| HAS_SIMD) {
        super::elementwise::copy(backend, bias, c)?;
    }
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
        old: match bias.filter(|_| !HAS_SIMD) {
            Some(bias) => {
                bias.layout().check_vector("bias", columns)?;
                matrix(bias.origin(), [0, bias.layout().stride(0)])
            }
            None => matrix(c, steps[2]),
        },
        c: matrix(c, steps[2]),
        finish,
    };
    let (plan, machine) = (MatMulPlan { depth, ..plan }, Machine::of::<T>(backend));
    // SAFETY: the plan has the lengths and steps of these three views. With SIMD, rows of `c` that are
    // not contiguous are staged, or else written from long sums.
    unsafe {
        match plan.as_mat_vec() {
            Some(column) => MatVec::at(backend, [a, b], c, column, finish).run(backend),
            None if plan.is_staged(machine) => product.run_staged(backend),
            None => product.run::<true>(backend, most_depth(machine)),
        }
    }
    Ok(())
}

impl<T: Lanes> MatMul<Scaled<T>> {
    /// # Safety
    /// - The product is valid.
    /// - With SIMD, the rows of `old` and `c` are contiguous.
    /// - Without `GENERAL`, α is 1, β is 0 or 1, and all rows are contiguous, but for an `a` of one.
    #[inline(always)]
    pub(super) unsafe fn run<const GENERAL: bool>(&self, backend: Backend, most_depth: usize) {
        // SAFETY: the product is valid, and as plain as `GENERAL` says.
        unsafe {
            if self.depth > most_depth {
                self.run_long::<GENERAL>(backend, most_depth)
            } else {
                self.run_short::<GENERAL>(backend)
            }
        }
    }

    /// # Safety
    /// - The product is valid.
    /// - With SIMD, the rows of `old` and `c` are contiguous.
    /// - Without `GENERAL`, α is 1, β is 0 or 1, and all rows are contiguous, but for an `a` of one.
    #[inline(never)]
    unsafe fn run_short<const GENERAL: bool>(&self, backend: Backend) {
        // SAFETY: the product is valid, and as plain as `GENERAL` says.
        on_core!(backend, |core| unsafe { core.multiply::<T, GENERAL>(self) });
    }

    /// # Safety
    /// - The product is valid, and `old` is `c`.
    #[inline(never)]
    unsafe fn run_staged(&self, backend: Backend) {
        let axis = |len, step| Axis { len, strides: [step] };
        let (rows, run) = (axis(self.rows, self.c.steps[0]), axis(self.columns, self.c.steps[1]));
        let way = if self.finish.reads_output() { Staged::InAndOut } else { Staged::Out };
        let (whole, width) =
            (Panel { origins: [self.c.first], run, rows }, SQUARE_BYTES / size_of::<T>());
        // SAFETY: each block is some rows and columns of this product, into contiguous rows.
        unsafe {
            by_blocks(backend, &whole, [way], width, &mut |block, [row, column]| {
                let (a, b, c) = (self.a.from(row, 0), self.b.from(0, column), block.matrix(0));
                Self { rows: block.rows.len, columns: block.run.len, a, b, old: c, c, ..*self }
                    .run_short::<true>(backend)
            });
        }
    }

    /// # Safety
    /// - The product is valid.
    /// - With SIMD, the rows of `old` and `c` are contiguous.
    /// - Without `GENERAL`, α is 1, β is 0 or 1, and all rows are contiguous, but for an `a` of one.
    #[inline(never)]
    unsafe fn run_long<const GENERAL: bool>(&self, backend: Backend, most_depth: usize) {
        let lens = [self.rows, self.columns];
        // SAFETY: each part is some rows, columns and depth of this product, into long sums of its
        // size.
        unsafe {
            by_regions(
                [&self.old, &self.c],
                lens,
                REGION,
                self.finish,
                |[rows, columns], long_sums| {
                    let width = columns.end - columns.start;
                    for terms in parts_of(0..self.depth, most_depth) {
                        let c = Matrix {
                            first: long_sums.parts().as_mut_ptr(),
                            steps: [width as isize, 1],
                        };
                        let part = Self {
                            rows: rows.end - rows.start,
                            depth: terms.end - terms.start,
                            columns: width,
                            a: self.a.from(rows.start, terms.start),
                            b: self.b.from(terms.start, columns.start),
                            old: c,
                            c,
                            finish: Scaled::ADD,
                        };
                        part.run_short::<GENERAL>(backend);
                        long_sums.carry();
                    }
                },
            );
        }
    }
}
