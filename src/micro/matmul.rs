//! `C = α·A·B + β·old`. A tile of `C` stays in registers while elements of `A`, at any strides, scale
//! rows of `B`.

use core::mem::MaybeUninit;

use super::parts::*;

/// The registers of `B` that one pass over `A` uses. They stay in the first-level cache.
const PANEL_REGISTERS: usize = 256;
/// The rows of `A` that meet every panel before the next rows start. Each tile height divides it.
const BLOCK_ROWS: usize = 240;

/// It is *valid* if `a` holds (rows, depth) and `b` (depth, columns), and `c` is writable for
/// (rows, columns). `old` holds as many, if it is read, and is either `c` or apart from it.
#[derive(Clone, Copy)]
pub struct MatMul<P: Precision> {
    pub rows: usize,
    pub depth: usize,
    pub columns: usize,
    pub a: Matrix<P::Load>,
    pub b: Matrix<P::Load>,
    /// `c` itself, or a bias with a row step of 0.
    pub old: Matrix<P::Store>,
    pub c: Matrix<P::Store>,
    pub finish: P,
}

impl<T: Lanes> MatMul<Scaled<T>> {
    /// # Safety
    /// - The product is valid.
    /// - With SIMD, the rows of `old` and `c` are contiguous.
    #[inline(always)]
    pub unsafe fn by_blocks<S: Isa>(&self, simd: S) {
        debug_assert!(S::IS_SCALAR || self.c.steps[1] == 1);
        let lanes = Vector::<T, S>::LANES;
        // A panel that must be packed serves all rows, so that it is packed once.
        let most_rows = if S::IS_SCALAR || self.b.steps[1] != 1 { self.rows } else { BLOCK_ROWS };
        let mut row = 0;
        while row < self.rows {
            let (rows, mut column) = (most_rows.min(self.rows - row), 0);
            while column < self.columns {
                let (a, b, c) =
                    (self.a.from(row, 0), self.b.from(0, column), self.c.from(row, column));
                let old = self.old.from(row, column);
                let rest = Self { rows, columns: self.columns - column, a, b, old, c, ..*self };
                // SAFETY: `rest` is a part of this product.
                column += unsafe {
                    match rest.columns.div_ceil(lanes) {
                        4.. if const { S::IS_SCALAR } => rest.panel::<S, 4, 4>(simd),
                        _ if const { S::IS_SCALAR } => rest.panel::<S, 4, 1>(simd),
                        // In taller tiles, LLVM splits NEON's pairs of f64 and spills the halves.
                        4.. if const { Vector::<T, S>::LANES == 2 } => rest.panel::<S, 4, 4>(simd),
                        2.. if const { Vector::<T, S>::LANES == 2 } => rest.panel::<S, 4, 2>(simd),
                        4.. if const { S::REGISTER_COUNT >= 32 } => rest.panel::<S, 6, 4>(simd),
                        2.. => rest.panel::<S, 6, 2>(simd),
                        _ => rest.panel::<S, 8, 1>(simd),
                    }
                };
            }
            row += rows;
        }
    }

    /// Computes the first `K` registers of columns, of which the last may be partial, in tiles of
    /// `R` rows. Returns how many columns that is.
    ///
    /// # Safety
    /// - The product is valid.
    /// - With SIMD, the rows of `old` and `c` are contiguous.
    /// - It has more than `K - 1` registers of columns.
    #[inline(never)]
    unsafe fn panel<S: Isa, const R: usize, const K: usize>(&self, simd: S) -> usize {
        debug_assert!(self.columns > (K - 1) * Vector::<T, S>::LANES);
        let lanes = Vector::<T, S>::LANES;
        let columns = self.columns.min(K * lanes);
        // SAFETY: each part is some of the depth, with contiguous rows of `b`, and a packed one
        // fits.
        enter!(simd, unsafe {
            if const { S::IS_SCALAR } {
                return self.tiles::<S, R, K>(simd, None);
            }
            let last = Vector::<T, S>::prefix(simd, columns - (K - 1) * lanes);
            let mut packed = MaybeUninit::<[Vector<T, S>; PANEL_REGISTERS]>::uninit();
            let (mut part, mut done) = (Self { columns, ..*self }, 0);
            loop {
                part.depth = (self.depth - done).min(PANEL_REGISTERS / K);
                (part.a, part.b) = (self.a.from(0, done), self.b.from(done, 0));
                if part.b.steps[1] != 1 {
                    part.pack_b(packed.as_mut_ptr().cast(), K * lanes);
                }
                if columns == K * lanes {
                    part.tiles::<S, R, K>(simd, None);
                } else {
                    part.tiles::<S, R, K>(simd, Some(last));
                }
                (done, part.old, part.finish.beta) = (done + part.depth, part.c, T::ONE);
                if done == self.depth {
                    return;
                }
            }
        });
        columns
    }

    /// Moves `b` to rows that are contiguous and `width` apart.
    ///
    /// # Safety
    /// - The product is valid.
    /// - `to` has room for `depth` rows of `width`, which is at least `columns`.
    #[inline(always)]
    unsafe fn pack_b(&mut self, to: *mut T, width: usize) {
        debug_assert!(self.columns <= width);
        for column in 0..self.columns {
            for row in 0..self.depth {
                // SAFETY: both matrices have this row and column.
                unsafe { to.add(row * width + column).write(*self.b.from(row, column).first) };
            }
        }
        self.b = Matrix { first: to, steps: [width as isize, 1] };
    }
}

impl<P: Precision> MatMul<P> {
    /// Computes those columns in tiles of `R` rows.
    ///
    /// # Safety
    /// - The product is valid.
    /// - It has `K - 1` whole registers of columns, and then the lanes of `last`, or all without it.
    /// - With SIMD, the rows of `b`, `old` and `c` are contiguous.
    #[inline(always)]
    pub unsafe fn tiles<S: Isa, const R: usize, const K: usize>(
        &self,
        simd: S,
        last: Option<P::Tail<S>>,
    ) {
        debug_assert!(S::IS_SCALAR || (self.b.steps[1] == 1 && self.c.steps[1] == 1));
        let Self { rows, depth, a, b, old, c, finish, .. } = *self;
        let [b_step, old_step, c_step] = if S::IS_SCALAR {
            [b.steps[1], old.steps[1], c.steps[1]]
        } else {
            [Vector::<P::Sum, S>::LANES as isize; 3]
        };
        let tail = |index: usize| last.filter(|_| index + 1 == K);
        let mut row = 0;
        while row < rows {
            // A short last tile repeats its last row, and does not store it again.
            let mut a_rows = [a.first; R];
            unroll!(for index in 0..R {
                a_rows[index] = a.from((row + index).min(rows - 1), 0).first;
            });
            let (mut sums, mut b_row, mut at) = ([[Vector::zero(simd); K]; R], b.first, 0);
            // SAFETY: the rows are below `rows`, and only the last register of columns is partial.
            unsafe {
                for _ in 0..depth {
                    let mut factors = [Vector::zero(simd); K];
                    unroll!(for index in 0..K {
                        factors[index] =
                            P::load(simd, tail(index), b_row.offset(index as isize * b_step));
                    });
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
                unroll!(for line in 0..R {
                    if row + line < rows {
                        let [old, to] =
                            [old.from(row + line, 0).first, c.from(row + line, 0).first];
                        unroll!(for index in 0..K {
                            finish.store_over(
                                sums[line][index],
                                tail(index),
                                old.wrapping_offset(index as isize * old_step),
                                to.offset(index as isize * c_step),
                            );
                        });
                    }
                });
            }
            row += R;
        }
    }
}
