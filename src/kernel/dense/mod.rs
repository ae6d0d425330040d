//! Kernels on dense arrays.

mod activation;
mod adam;
mod copy;
mod gemv;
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
