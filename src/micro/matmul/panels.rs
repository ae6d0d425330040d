//! Cuts the columns into panels of one tile's width, and brings each panel's part of `B` near.

use core::mem::MaybeUninit;

use super::{MatMul, PANEL_DEPTH};
use crate::micro::parts::{
    Isa, Lanes, Line, Matrix, OnCacheLine, Scaled, Vector, copy_block, enter,
};
use crate::target::CACHE_LINE;

/// How many terms ahead a tile prefetches `A`, and a `B` that is read where it lies.
const AHEAD_IN_A: usize = 4;
const AHEAD_IN_B: usize = 8;

impl<T: Lanes> MatMul<Scaled<T>> {
    /// # Safety
    /// - The product is valid.
    /// - With SIMD, the rows of `old` and `c` are contiguous, and the depth is at most a panel's.
    #[inline(always)]
    pub(super) unsafe fn by_panels<S: Isa>(&self, simd: S) {
        let mut column = 0;
        while column < self.columns {
            let rest = self.from(0, column);
            // SAFETY: `rest` is a part of this product, with enough columns for its panel.
            column += unsafe {
                match rest.columns.div_ceil(Vector::<T, S>::LANES) {
                    4.. if const { S::IS_SCALAR } => rest.panel::<S, 4, 4>(simd),
                    _ if const { S::IS_SCALAR } => rest.panel::<S, 4, 1>(simd),
                    // In taller tiles, LLVM splits NEON's pairs of f64 and spills the halves.
                    4.. if const { Vector::<T, S>::LANES == 2 } => rest.panel::<S, 4, 4>(simd),
                    2.. if const { Vector::<T, S>::LANES == 2 } => rest.panel::<S, 4, 2>(simd),
                    // Rows that fit one tile read `B` only once.
                    4.. if const { S::REGISTER_COUNT >= 32 } && !matches!(rest.rows, 7 | 8) => {
                        rest.panel::<S, 6, 4>(simd)
                    }
                    2.. if const { S::REGISTER_COUNT >= 32 } => rest.panel::<S, 8, 2>(simd),
                    2.. => rest.panel::<S, 6, 2>(simd),
                    _ => rest.panel::<S, 8, 1>(simd),
                }
            };
        }
    }

    /// Computes the first `K` registers of columns, of which the last may be partial, in tiles of
    /// `R` rows. Returns how many columns that is.
    ///
    /// # Safety
    /// - The product is valid.
    /// - With SIMD, the rows of `old` and `c` are contiguous, and the depth is at most a panel's.
    /// - It has more than `K - 1` registers of columns.
    #[inline(never)]
    unsafe fn panel<S: Isa, const R: usize, const K: usize>(&self, simd: S) -> usize {
        debug_assert!(self.columns > (K - 1) * Vector::<T, S>::LANES);
        debug_assert!(S::IS_SCALAR || self.depth <= PANEL_DEPTH);
        let lanes = Vector::<T, S>::LANES;
        let columns = self.columns.min(K * lanes);
        // SAFETY: the tiles get contiguous rows of `b`, and a packed panel fits.
        enter!(simd, unsafe {
            if const { S::IS_SCALAR } {
                return self.tiles::<S, R, K, false>(simd, None, |_| [Line::NONE; 2]);
            }
            let last = Vector::<T, S>::prefix(simd, columns - (K - 1) * lanes);
            let mut packed = OnCacheLine(MaybeUninit::<[[Vector<T, S>; K]; PANEL_DEPTH]>::uninit());
            let mut panel = Self { columns, ..*self };
            // Rows of `B` that lie far apart evict each other, which matters if they are read often.
            let is_spread = self.b.steps[0].unsigned_abs() > K * lanes;
            let is_packed = self.b.steps[1] != 1 || (is_spread && self.rows > 2 * R);
            if is_packed {
                panel.b =
                    Matrix::from_rows(Line::new(packed.0.as_mut_ptr().cast(), (K * lanes) as _));
                copy_block(simd, self.b, panel.b, [self.depth, columns]);
            }
            let ahead = |row| self.ahead::<R>(row, columns, is_spread && !is_packed);
            let whole = Self { rows: self.rows / R * R, ..panel };
            if columns == K * lanes {
                whole.tiles::<S, R, K, true>(simd, None, ahead);
            } else {
                whole.tiles::<S, R, K, true>(simd, Some(last), ahead);
            }
            let (rest, nothing) = (panel.from(whole.rows, 0), |_| [Line::new(self.a.first, 0); 2]);
            if const { K > 2 } {
                rest.tiles::<S, 2, K, false>(simd, Some(last), nothing);
            } else {
                rest.tiles::<S, 4, K, false>(simd, Some(last), nothing);
            }
        });
        columns
    }

    /// What the tile at `row` of a panel prefetches, a line of each for every term.
    #[inline(always)]
    fn ahead<const R: usize>(&self, row: usize, columns: usize, is_b_far: bool) -> [Line<T>; 2] {
        let line = CACHE_LINE / size_of::<T>();
        if is_b_far && row == 0 {
            let below = self.b.transposed().row(0).skip(AHEAD_IN_B);
            return [below, below.shifted(line as isize)];
        }
        // The first tiles share the next panel, which is a set of runs of neighbours.
        let (is_last, offset) = (self.columns == columns, row / R * line);
        let next = if is_last { self.b.from(self.depth, 0) } else { self.b.from(0, columns) };
        let (run_len, runs) = match next.steps[1] {
            1 => (columns, next.transposed().row(0)),
            _ => (self.depth, next.row(0)),
        };
        let a = self.a.row(row + R - 1).skip(AHEAD_IN_A);
        let is_wanted = offset < run_len && !is_b_far && (!is_last || self.depth == PANEL_DEPTH);
        [a, if is_wanted { runs.shifted(offset as isize) } else { Line::new(a.first, 0) }]
    }
}
