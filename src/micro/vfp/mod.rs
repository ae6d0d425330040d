//! The core of Arm's single-precision FPU, as on Cortex-M4F, M7, M33 and M55.
//!
//! LLVM loads floats one by one, stores them likewise at two cycles each, and adds each product
//! right after it is made, which stalls. Rust cannot name these registers as operands, so the `.s`
//! files hold whole loops. Each sums in the order of the generic scalar loop that it replaces, and
//! gives its bits. `f64` inherits those.

mod folds;
mod pairs;
mod products;

use core::ops::Range;

use pulp::Scalar;

use super::cores::Core;
use super::elementwise::{Map, Panel, map_panel};
use super::gemv::MatVec;
use super::gspmm::{FloatAggregation, Nodes};
use super::matmul::MatMul;
use super::parts::*;

#[derive(Clone, Copy)]
pub struct Vfp;

impl Core for Vfp {
    type Isa = Scalar;

    #[inline(always)]
    fn isa(self) -> Scalar {
        Scalar
    }

    #[inline(always)]
    unsafe fn map<T: Lanes, M: Map<T, N>, const N: usize>(self, map: M, panel: &Panel<T, N>) {
        // SAFETY: the contracts are one, and the elements are `f32` where that is needed.
        unsafe {
            if !(const { T::IS_SINGLE } && pairs::map(map, panel)) {
                map_panel(Scalar, map, panel)
            }
        }
    }

    #[inline(always)]
    unsafe fn dot_rows<T: Lanes>(self, job: &MatVec<Scaled<T>>) {
        // SAFETY: as in `map`.
        unsafe {
            if const { T::IS_SINGLE } {
                products::dots::<T, true>(job, job.y)
            } else {
                job.by_rows(Scalar)
            }
        }
    }

    #[inline(always)]
    unsafe fn sum_columns<T: Lanes>(self, job: &MatVec<Scaled<T>>) {
        // SAFETY: as in `map`.
        unsafe { if const { T::IS_SINGLE } { self.dot_rows(job) } else { job.by_columns(Scalar) } }
    }

    #[inline(always)]
    unsafe fn dot_elements<T: Lanes>(self, job: &MatVec<Scaled<T>>) {
        // SAFETY: as in `map`.
        unsafe { if const { T::IS_SINGLE } { self.dot_rows(job) } else { job.by_elements() } }
    }

    #[inline(always)]
    unsafe fn multiply<T: Lanes, const GENERAL: bool>(self, job: &MatMul<Scaled<T>>) {
        // SAFETY: as in `map`.
        unsafe {
            if const { T::IS_SINGLE } {
                products::multiply::<T, GENERAL>(job)
            } else {
                job.by_blocks(Scalar)
            }
        }
    }

    #[inline(always)]
    unsafe fn fold<T: Lanes>(
        self,
        job: &FloatAggregation<T>,
        nodes: Nodes,
        columns: &Range<usize>,
    ) -> bool {
        // SAFETY: as in `map`.
        (const { T::IS_SINGLE }) && unsafe { folds::fold(job, nodes, columns) }
    }
}
