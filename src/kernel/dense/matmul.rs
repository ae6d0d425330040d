//! `C = α·A·B + β·C`. A tile of `C` stays in registers while elements of `A`, at any strides, scale
//! rows of `B`.

use core::mem::MaybeUninit;

use super::gemv::Gemv;
use super::long_product::{by_regions, without_zero_factor};
use super::{Line, Matrix};
use crate::kernel::arch::{HAS_SIMD, Isa, dispatch};
use crate::kernel::checked_by_ops;
use crate::kernel::lanes::Lanes;
use crate::kernel::long_sum::{CHAIN, CHAINS, parts_of};
use crate::kernel::unroll::unroll;
use crate::kernel::vector::Vector;
use crate::{Backend, View, ViewMut};

/// The registers of `B` that one pass over `A` uses. They stay in the first-level cache.
const PANEL_REGISTERS: usize = 256;
/// The rows of `A` that meet every panel before the next rows start. Each tile height divides it.
const BLOCK_ROWS: usize = 240;
/// The rows and columns of a long product that are summed together. They are whole tiles.
const REGION: [usize; 2] = if HAS_SIMD { [24, 64] } else { [4, 4] };

/// `a` is (rows, depth), `b` (depth, columns) and `c` (rows, columns).
#[derive(Clone, Copy)]
struct Product<T> {
    rows: usize,
    depth: usize,
    columns: usize,
    a: Matrix<T>,
    b: Matrix<T>,
    c: Matrix<T>,
    scales: [T; 2],
}

/// With `b_transposed`, `B` is the transpose of `b`.
pub fn matmul<T: Lanes>(
    backend: Backend,
    scales: [T; 2],
    a: &View<T>,
    b: &View<T>,
    b_transposed: bool,
    c: &mut ViewMut<T>,
) {
    let has_terms = !a.is_empty() && !b.is_empty();
    if c.is_empty() {
        return;
    }
    let (Some((a, [rows, depth])), Some((b, [b_depth, columns])), Some((c, c_lens))) = (
        Matrix::of(a.origin(), a.layout(), false),
        Matrix::of(b.origin(), b.layout(), b_transposed),
        Matrix::of(c.origin(), c.layout(), false),
    ) else {
        return;
    };
    if !checked_by_ops(depth == b_depth && c_lens == [rows, columns] && (has_terms || depth == 0)) {
        return;
    }
    let (depth, scales) = without_zero_factor(depth, scales);
    let mut product = Product { rows, depth, columns, a, b, c, scales };
    if const { HAS_SIMD } && (rows == 1 || (columns > 1 && c.steps[0] == 1)) {
        let (a, b, c) = (b.transposed(), a.transposed(), c.transposed());
        product = Product { rows: columns, columns: rows, a, b, c, ..product };
    }
    // SAFETY: each length and step was read from its own view.
    unsafe { product.run(backend) }
}

impl<T: Lanes> Product<T> {
    /// # Safety
    /// The matrices must hold the elements that the lengths count, and `c` be writable. The same
    /// goes for every method here.
    #[inline(always)]
    unsafe fn run(&self, backend: Backend) {
        let Self { rows, depth, a, b, c, scales: [alpha, beta], .. } = *self;
        if const { HAS_SIMD } && self.columns == 1 {
            let [lines, x, y] = [a, b, c].map(|matrix| Line::new(matrix.first, matrix.steps[0]));
            let job =
                Gemv { rows, columns: depth, a: lines, column_step: a.steps[1], x, y, alpha, beta };
            // SAFETY: the caller's contract.
            return unsafe { job.run(backend) };
        }
        let backend = if c.steps[1] == 1 { backend } else { Backend::SCALAR };
        // With SIMD, each panel is a chain of its own.
        let most_depth = if backend == Backend::SCALAR { CHAIN } else { CHAIN * CHAINS };
        // SAFETY: the caller's contract, and SIMD has contiguous rows of `c`.
        unsafe {
            if depth > most_depth {
                self.run_long(backend, most_depth)
            } else {
                self.run_short(backend)
            }
        }
    }

    #[inline(never)]
    unsafe fn run_long(&self, backend: Backend, most_depth: usize) {
        let lens = [self.rows, self.columns];
        // SAFETY: each part is some rows, columns and depth of this product, into a tally of its size.
        unsafe {
            by_regions(self.c, lens, REGION, self.scales, &mut |[rows, columns], tally| {
                for terms in parts_of(0..self.depth, most_depth) {
                    let steps = [columns.len() as isize, 1];
                    let part = Self {
                        rows: rows.len(),
                        depth: terms.len(),
                        columns: columns.len(),
                        a: self.a.from(rows.start, terms.start),
                        b: self.b.from(terms.start, columns.start),
                        c: Matrix { first: tally.parts().as_mut_ptr(), steps },
                        scales: [T::ONE; 2],
                    };
                    part.run_short(backend);
                    tally.carry();
                }
            });
        }
    }

    #[inline(never)]
    unsafe fn run_short(&self, backend: Backend) {
        // SAFETY: the caller's contract.
        dispatch!(backend, |simd| unsafe { self.by_blocks(simd) });
    }

    #[inline(always)]
    unsafe fn by_blocks<S: Isa>(&self, simd: S) {
        let lanes = Vector::<T, S>::LANES;
        // A panel that must be packed serves all rows, so that it is packed once.
        let most_rows = if S::IS_SCALAR || self.b.steps[1] != 1 { self.rows } else { BLOCK_ROWS };
        let mut row = 0;
        while row < self.rows {
            let (rows, mut column) = (most_rows.min(self.rows - row), 0);
            while column < self.columns {
                let (a, b, c) =
                    (self.a.from(row, 0), self.b.from(0, column), self.c.from(row, column));
                let rest = Self { rows, columns: self.columns - column, a, b, c, ..*self };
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
    #[inline(never)]
    unsafe fn panel<S: Isa, const R: usize, const K: usize>(&self, simd: S) -> usize {
        let lanes = Vector::<T, S>::LANES;
        let columns = self.columns.min(K * lanes);
        simd.enter(
            #[inline(always)]
            // SAFETY: the caller's contract; each part takes some of the depth.
            move || unsafe {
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
                    (done, part.scales[1]) = (done + part.depth, T::ONE);
                    if done == self.depth {
                        return;
                    }
                }
            },
        );
        columns
    }

    /// Moves `b` to rows that are contiguous and `width` apart, for which `to` must have room.
    #[inline(always)]
    unsafe fn pack_b(&mut self, to: *mut T, width: usize) {
        for column in 0..self.columns {
            for row in 0..self.depth {
                // SAFETY: the caller's contract.
                unsafe { to.add(row * width + column).write(*self.b.from(row, column).first) };
            }
        }
        self.b = Matrix { first: to, steps: [width as isize, 1] };
    }

    /// There must be `K - 1` whole registers of columns, and then the lanes of `last`. With SIMD,
    /// the rows of `b` and `c` must be contiguous.
    #[inline(always)]
    unsafe fn tiles<S: Isa, const R: usize, const K: usize>(
        &self,
        simd: S,
        last: Option<S::Prefix>,
    ) {
        let Self { rows, depth, a, b, c, scales, .. } = *self;
        let [b_step, c_step] = if S::IS_SCALAR {
            [b.steps[1], c.steps[1]]
        } else {
            [Vector::<T, S>::LANES as isize; 2]
        };
        let prefix = |index: usize| last.filter(|_| index + 1 == K);
        let mut row = 0;
        while row < rows {
            // A short last tile repeats its last row, and does not store it again.
            let mut a_rows = [a.first; R];
            unroll!(for index in 0..R {
                a_rows[index] = a.from((row + index).min(rows - 1), 0).first;
            });
            let (mut sums, mut b_row, mut at) = ([[Vector::zero(simd); K]; R], b.first, 0);
            // SAFETY: the caller's contract.
            unsafe {
                for _ in 0..depth {
                    let mut factors = [Vector::zero(simd); K];
                    unroll!(for index in 0..K {
                        factors[index] = Vector::load_some(
                            simd,
                            prefix(index),
                            b_row.offset(index as isize * b_step),
                        );
                    });
                    unroll!(for line in 0..R {
                        let scale = Vector::splat(simd, *a_rows[line].offset(at));
                        unroll!(for index in 0..K {
                            sums[line][index] = factors[index].mul_add(scale, sums[line][index]);
                        });
                    });
                    (b_row, at) = (b_row.wrapping_offset(b.steps[0]), at.wrapping_add(a.steps[1]));
                }
                unroll!(for line in 0..R {
                    if row + line < rows {
                        let to = c.from(row + line, 0).first;
                        unroll!(for index in 0..K {
                            sums[line][index].store_scaled(
                                scales,
                                prefix(index),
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
