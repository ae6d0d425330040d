//! The inner loop of a product, for any precision.

use super::MatMul;
use crate::hints::{Cache, prefetch, unroll};
use crate::micro::parts::{Isa, Line, Precision, Vector};

impl<P: Precision> MatMul<P> {
    /// Computes `K` registers of columns in tiles of `R` rows. At each term, a tile prefetches from the
    /// two lines that `ahead` gives for its first row.
    ///
    /// # Safety
    /// - The product is valid. With `WHOLE`, `R` divides its rows.
    /// - It has `K - 1` whole registers of columns, and then the lanes of `last`, or all without it.
    /// - With SIMD, the rows of `b`, `old` and `c` are contiguous.
    #[inline(always)]
    pub unsafe fn tiles<S: Isa, const R: usize, const K: usize, const WHOLE: bool>(
        &self,
        simd: S,
        last: Option<P::Tail<S>>,
        ahead: impl Fn(usize) -> [Line<P::Load>; 2],
    ) {
        debug_assert!(S::IS_SCALAR || (self.b.steps[1] == 1 && self.c.steps[1] == 1));
        debug_assert!(!WHOLE || self.rows.is_multiple_of(R));
        let job = *self;
        let Self { rows, depth, a, b, .. } = job;
        let b_step = if S::IS_SCALAR { b.steps[1] } else { Vector::<P::Sum, S>::LANES as isize };
        let mut row = 0;
        while row < rows {
            // A short last tile repeats its last row, and does not store it again.
            let mut a_rows = [a.first; R];
            unroll!(for index in 0..R {
                let own = if WHOLE { row + index } else { (row + index).min(rows - 1) };
                a_rows[index] = a.from(own, 0).first;
            });
            let (mut sums, mut b_row, mut at) = ([[Vector::zero(simd); K]; R], b.first, 0);
            let [mut near, mut far] = ahead(row);
            // SAFETY: the rows are below `rows`, and only the last register of columns is partial.
            unsafe {
                for _ in 0..depth {
                    let mut factors = [Vector::zero(simd); K];
                    unroll!(for index in 0..K {
                        let tail = last.filter(|_| index + 1 == K);
                        factors[index] = P::load(simd, tail, b_row.offset(index as isize * b_step));
                    });
                    // A narrow tile has no loads to spare.
                    if const { WHOLE && K > 1 } {
                        prefetch(near.first, Cache::First);
                        prefetch(far.first, Cache::Second);
                        (near, far) = (near.skip(1), far.skip(1));
                    }
                    unroll!(for line in 0..R {
                        let scale = P::widen(*a_rows[line].offset(at));
                        // Without an FPU, a repeated row would cost as much as a real one.
                        if (crate::target::HAS_FPU || row + line < rows)
                            && !P::adds_nothing(scale, &factors)
                        {
                            let (scale, sums) = (Vector::splat(simd, scale), &mut sums[line]);
                            unroll!(for index in 0..K {
                                sums[index] = factors[index].mul_add(scale, sums[index]);
                            });
                        }
                    });
                    (b_row, at) = (b_row.wrapping_offset(b.steps[0]), at.wrapping_add(a.steps[1]));
                }
                #[allow(clippy::if_same_then_else, reason = "each copy then tests nothing")]
                if WHOLE && job.finish.reads_output() {
                    job.store::<S, R, K, WHOLE>(&sums, last, row);
                } else {
                    job.store::<S, R, K, WHOLE>(&sums, last, row);
                }
            }
            row += R;
        }
    }

    /// # Safety
    /// - The product is valid and has `row`. With `WHOLE`, it has `R` rows from there on.
    /// - It has `K - 1` whole registers of columns, and then the lanes of `last`, or all without it.
    /// - With SIMD, the rows of `old` and `c` are contiguous.
    #[inline(always)]
    pub(super) unsafe fn store<S: Isa, const R: usize, const K: usize, const WHOLE: bool>(
        &self,
        sums: &[[Vector<P::Sum, S>; K]; R],
        last: Option<P::Tail<S>>,
        row: usize,
    ) {
        let Self { rows, old, c, finish, .. } = *self;
        let lanes = Vector::<P::Sum, S>::LANES as isize;
        let [old_step, c_step] = if S::IS_SCALAR { [old.steps[1], c.steps[1]] } else { [lanes; 2] };
        unroll!(for line in 0..R {
            if WHOLE || row + line < rows {
                let [old, to] = [old.from(row + line, 0).first, c.from(row + line, 0).first];
                unroll!(for index in 0..K {
                    // SAFETY: the row is below `rows`, and only its last register is partial.
                    unsafe {
                        finish.store_over(
                            sums[line][index],
                            last.filter(|_| index + 1 == K),
                            old.wrapping_offset(index as isize * old_step),
                            to.offset(index as isize * c_step),
                        );
                    }
                });
            }
        });
    }
}
