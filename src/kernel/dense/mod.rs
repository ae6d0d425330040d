//! Kernels on dense arrays.

mod activation;
mod adam;
mod copy;
mod gemv;
mod long_product;
pub mod map;
mod matmul;
mod ramp;
mod sum;

pub use activation::{activate, activate_backward};
pub use adam::adam_step;
pub use copy::{copy, copy_same};
pub use gemv::gemv;
pub use map::{axpy, binary, inverse_sqrt};
pub use matmul::matmul;
pub use ramp::{linspace, tabulate};
pub use sum::{sum_along, sum_except};

use crate::view::Layout;

/// Elements that lie `step` apart. Inputs are held as `*mut` too, but never written.
#[derive(Clone, Copy)]
pub struct Line<T> {
    pub first: *mut T,
    pub step: isize,
}

impl<T> Line<T> {
    #[inline(always)]
    pub fn new(first: *const T, step: isize) -> Self {
        Self { first: first.cast_mut(), step }
    }

    #[inline(always)]
    pub fn at(&self, index: usize) -> *mut T {
        self.first.wrapping_offset(self.step.wrapping_mul(index as isize))
    }

    #[inline(always)]
    pub fn shifted(&self, offset: isize) -> Self {
        Self::new(self.first.wrapping_offset(offset), self.step)
    }

    /// Every `gap`th element.
    #[inline(always)]
    pub fn every(&self, gap: usize) -> Self {
        Self::new(self.first, self.step.wrapping_mul(gap as isize))
    }

    /// The line from element `index` on.
    #[inline(always)]
    pub fn skip(&self, index: usize) -> Self {
        Self::new(self.at(index), self.step)
    }
}

#[derive(Clone, Copy)]
struct Matrix<T> {
    first: *mut T,
    /// To the next row, and to the next column.
    steps: [isize; 2],
}

impl<T> Matrix<T> {
    fn of(origin: *const T, layout: &Layout, transposed: bool) -> Option<(Self, [usize; 2])> {
        let (rows, columns) =
            (layout.axis(transposed.into()).ok()?, layout.axis((!transposed).into()).ok()?);
        Some((Self { first: origin.cast_mut(), steps: [rows.1, columns.1] }, [rows.0, columns.0]))
    }

    #[inline(always)]
    fn from(self, row: usize, column: usize) -> Self {
        let first =
            Line::new(Line::new(self.first, self.steps[0]).at(row), self.steps[1]).at(column);
        Self { first, ..self }
    }

    fn transposed(self) -> Self {
        Self { steps: [self.steps[1], self.steps[0]], ..self }
    }
}
