//! The loops of a matrix-vector product.

use core::ops::Range;

use super::Machine;
use crate::Error;
use crate::micro::parts::CHAIN;
use crate::target::{HAS_CACHES, HAS_ROOM};
use crate::view::Layout;

/// A matrix that outgrows the first-level cache is read as a few streams, each from its own part of
/// the matrix. Hardware prefetches those far better than neighbouring lines side by side.
const STREAM_FROM_BYTES: usize = 64 << 10;
/// A third-level cache feeds two streams best, if registers are wide enough for two sums to keep up.
/// The second level and memory do better with four.
const TWO_STREAM_BYTES: Range<usize> = 2 << 20..12 << 20;
/// Lines no longer than this are read in order anyway.
const SHORT_LINE_BYTES: usize = 512;

/// `A` has `rows` and `columns`, `x` an element for each column, and `y` for each row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MatVecPlan {
    pub rows: usize,
    pub columns: usize,
    /// To the next row of `A`, and to the next column.
    pub a_steps: [isize; 2],
    pub x_step: isize,
    pub y_step: isize,
}

impl MatVecPlan {
    /// With `transposed`, `A` is the transpose of `a`.
    #[inline(always)]
    pub fn new(a: &Layout, transposed: bool, x: &Layout, y: &Layout) -> Result<Self, Error> {
        let ([mut rows, mut columns], mut a_steps) = (a.lens("a")?, [a.stride(0), a.stride(1)]);
        if transposed {
            (rows, columns, a_steps) = (columns, rows, [a_steps[1], a_steps[0]]);
        }
        x.check_vector("x", columns)?;
        y.check_vector("y", rows)?;
        Ok(Self { rows, columns, a_steps, x_step: x.stride(0), y_step: y.stride(0) })
    }

    /// How many streams read the matrix: 2, 4, or 0 if they would not pay.
    #[inline(always)]
    pub fn streams(&self, machine: Machine) -> u8 {
        let (lines, len) = match Sweep::choose(self.a_steps, self.x_step) {
            Sweep::Rows => (self.rows, self.columns),
            // By the distance between columns, which is the same for any part of the rows.
            _ => (self.columns, self.a_steps[1].unsigned_abs()),
        };
        let (all, most) = (len.saturating_mul(lines), |bytes| machine.elements_in(bytes));
        if !HAS_CACHES || all <= most(STREAM_FROM_BYTES) || len <= most(SHORT_LINE_BYTES) {
            return 0;
        }
        let fits_third_level =
            (most(TWO_STREAM_BYTES.start)..most(TWO_STREAM_BYTES.end)).contains(&all);
        if fits_third_level && machine.lanes() >= most(64) { 2 } else { 4 }
    }
}

/// The order in which `A` is read, which its strides choose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sweep {
    Rows,
    Columns,
    Elements,
}

impl Sweep {
    #[inline(always)]
    pub fn choose(a_steps: [isize; 2], x_step: isize) -> Self {
        match a_steps {
            [_, 1] if x_step == 1 || (HAS_ROOM && x_step == 0) => Self::Rows,
            [1, _] => Self::Columns,
            _ => Self::Elements,
        }
    }

    /// How many columns make a chain in each accumulator of a row.
    #[inline(always)]
    pub fn most_columns(self, lanes: usize) -> usize {
        match self {
            Self::Rows => CHAIN * lanes,
            Self::Columns if lanes > 1 => CHAIN * 2,
            _ => CHAIN,
        }
    }
}
