//! A few rows times a transposed `B`, as in a linear layer. A packed panel would be read only once, so
//! each square of `B` is turned in registers and used at once. The sums keep a tile's order.

use super::MatMul;
use crate::hints::unroll;
use crate::micro::parts::{Isa, Lanes, Scaled, Vector, enter, load_rows, parts_of};

impl<T: Lanes> MatMul<Scaled<T>> {
    /// # Safety
    /// - The product is valid, and has from 1 to `R` rows.
    /// - The columns of `b` and the rows of `a`, `old` and `c` are contiguous.
    #[inline(never)]
    pub(super) unsafe fn with_few_rows<S: Isa, const R: usize>(&self, simd: S) {
        debug_assert!((1..=R).contains(&self.rows) && self.a.steps[1] == 1 && self.b.steps[0] == 1);
        let lanes = Vector::<T, S>::LANES;
        // SAFETY: each square is cut to the depth and the columns that are left.
        enter!(simd, unsafe {
            for columns in parts_of(0..self.columns, lanes) {
                for index in 0..self.num_parts() {
                    let part = self.from(0, columns.start).part(index);
                    let mut sums = [[Vector::zero(simd)]; R];
                    for terms in parts_of(0..part.depth, lanes) {
                        match [terms.len(), columns.len()] {
                            lens if lens == [lanes; 2] => {
                                part.add_square::<S, R, true>(simd, &mut sums, terms.start, lens)
                            }
                            lens => {
                                part.add_square::<S, R, false>(simd, &mut sums, terms.start, lens)
                            }
                        }
                    }
                    let last = Vector::<T, S>::prefix(simd, columns.len());
                    part.store::<S, R, 1, false>(&sums, Some(last), 0);
                }
            }
        });
    }

    /// # Safety
    /// - The product is valid, and has from 1 to `R` rows. Those of `a` are contiguous.
    /// - From row `term` on, `b` suits [`load_rows`] with these `lens`.
    #[inline(always)]
    unsafe fn add_square<S: Isa, const R: usize, const WHOLE: bool>(
        &self,
        simd: S,
        sums: &mut [[Vector<T, S>; 1]; R],
        term: usize,
        lens: [usize; 2],
    ) {
        // SAFETY: only the square's own terms are used, and a missing row repeats the last.
        unsafe {
            let square = load_rows::<T, S, WHOLE>(simd, self.b.from(term, 0), lens);
            let mut a = [self.a.first; R];
            unroll!(for row in 0..R {
                a[row] = self.a.from(row.min(self.rows - 1), term).first;
            });
            for (at, factors) in square.iter().enumerate().take(Vector::<T, S>::LANES) {
                if WHOLE || at < lens[0] {
                    unroll!(for row in 0..R {
                        sums[row][0] = factors.mul_add(factors.all(*a[row].add(at)), sums[row][0]);
                    });
                }
            }
        }
    }
}
