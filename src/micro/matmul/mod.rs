//! `C = α·A·B + β·old`. A tile of `C` stays in registers while elements of `A`, at any strides, scale
//! rows of `B`. With SIMD:
//!
//! ```text
//! for each block of C, which stays in the second-level cache:
//!     for each PANEL_DEPTH terms:
//!         for each panel of B, a tile wide:
//!             pack it, if its strides are awkward
//!             for each tile of the block: add its terms, and prefetch some of the next panel
//! ```

mod few_rows;
mod panels;
mod tiles;

use super::parts::{Isa, Lanes, Matrix, Precision, Scaled, parts_of};

/// The terms that a tile sums before it adds them to `C`. No shape or stride changes it, so none
/// changes a result.
const PANEL_DEPTH: usize = 128;
/// The most that a row of a block takes, and a block with its part of `A`.
const BLOCK_ROW_BYTES: usize = 2 << 10;
const BLOCK_BYTES: usize = 256 << 10;
/// Each tile height divides it.
const ROW_MULTIPLE: usize = 24;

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

impl<P: Precision> MatMul<P> {
    /// The part that writes `C` from this row and column on.
    #[inline(always)]
    fn from(&self, row: usize, column: usize) -> Self {
        let [old, c] = [self.old.from(row, column), self.c.from(row, column)];
        let (a, b) = (self.a.from(row, 0), self.b.from(0, column));
        Self { rows: self.rows - row, columns: self.columns - column, a, b, old, c, ..*self }
    }
}

impl<T: Lanes> MatMul<Scaled<T>> {
    /// # Safety
    /// - The product is valid.
    /// - With SIMD, the rows of `old` and `c` are contiguous.
    #[inline(always)]
    pub unsafe fn by_blocks<S: Isa>(&self, simd: S) {
        debug_assert!(S::IS_SCALAR || self.c.steps[1] == 1);
        // SAFETY: each loop gets a part of this product, and the strides that it asks for.
        unsafe {
            if const { S::IS_SCALAR } {
                return self.by_panels(simd);
            }
            match self.rows {
                _ if self.a.steps[1] != 1 || self.b.steps[0] != 1 || self.b.steps[1] == 1 => {}
                1..=2 => return self.with_few_rows::<S, 2>(simd),
                3..=4 => return self.with_few_rows::<S, 4>(simd),
                _ => {}
            }
            for columns in parts_of(0..self.columns, BLOCK_ROW_BYTES / size_of::<T>()) {
                let row_bytes = (columns.len().min(BLOCK_ROW_BYTES) + PANEL_DEPTH) * size_of::<T>();
                let most_rows = BLOCK_BYTES / row_bytes / ROW_MULTIPLE * ROW_MULTIPLE;
                for rows in parts_of(0..self.rows, most_rows) {
                    let rest = self.from(rows.start, columns.start);
                    let block = Self { rows: rows.len(), columns: columns.len(), ..rest };
                    for index in 0..block.num_parts() {
                        block.part(index).by_panels(simd);
                    }
                }
            }
        }
    }

    /// How many [`part`](Self::part)s add up to it. Even without terms, one must write `C`.
    #[inline(always)]
    fn num_parts(&self) -> usize {
        self.depth.div_ceil(PANEL_DEPTH).max(1)
    }

    /// The product that takes the next [`PANEL_DEPTH`] terms after `index` others have.
    #[inline(always)]
    fn part(&self, index: usize) -> Self {
        let done = index * PANEL_DEPTH;
        let (a, b) = (self.a.from(0, done), self.b.from(done, 0));
        let mut part = Self { depth: (self.depth - done).min(PANEL_DEPTH), a, b, ..*self };
        if index > 0 {
            (part.old, part.finish.beta) = (self.c, T::ONE);
        }
        part
    }
}
