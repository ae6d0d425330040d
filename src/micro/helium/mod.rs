//! The core of Helium's floats, as on Cortex-M55 and M85. They flush subnormals, and products are fused.
//!
//! What it has no loop for, such as division and `f64`, it leaves to the FPU's core.

mod pairs;
mod sums;

use pulp::Scalar;

use super::cores::Core;
use super::elementwise::{Formula, Map, Panel};
use super::gemv::MatVec;
use super::gspmm::{FloatAggregation, Nodes};
use super::matmul::MatMul;
use super::parts::{Lanes, PairLoops, Pairing, Precision, Scaled};
use super::vfp::{Vfp, map_by_pairs};

#[derive(Clone, Copy)]
pub struct Helium;

impl Core for Helium {
    type Isa = Scalar;

    #[inline(always)]
    fn isa(self) -> Scalar {
        Scalar
    }

    #[inline(always)]
    unsafe fn map<T: Lanes, M: Map<T, N>, const N: usize>(self, map: M, panel: &Panel<T, N>) {
        // SAFETY: the panel is valid, and the loop is for contiguous rows of `f32`.
        unsafe {
            match map.formula() {
                Some(Formula::Activate(activation)) if T::IS_SINGLE && panel.run.is_unit() => panel
                    .each_row(|at| pairs::activate(activation, at[0], at[N - 1], panel.run.len)),
                _ => map_by_pairs(self, map, panel),
            }
        }
    }

    #[inline(always)]
    fn pair_loop<T: Lanes>(self, pairing: Pairing) -> Option<PairLoops<T>> {
        pairs::pair_loop(pairing).filter(|_| T::IS_SINGLE).or_else(|| Vfp.pair_loop(pairing))
    }

    #[inline(always)]
    unsafe fn dot_rows<T: Lanes>(self, job: &MatVec<Scaled<T>>) {
        // SAFETY: the product is valid with contiguous rows, and Helium's loop gets only a contiguous `x` of `f32`.
        unsafe {
            if T::IS_SINGLE && job.x.step == 1 { sums::dot_rows(job) } else { Vfp.dot_rows(job) }
        }
    }

    #[inline(always)]
    unsafe fn sum_columns<T: Lanes>(self, job: &MatVec<Scaled<T>>) {
        // SAFETY: the product is valid, and its columns are contiguous.
        unsafe { Vfp.sum_columns(job) }
    }

    #[inline(always)]
    unsafe fn multiply<T: Lanes, const GENERAL: bool>(self, job: &MatMul<Scaled<T>>) {
        let is_plain = !GENERAL
            || ([job.a, job.b, job.old, job.c].iter().all(|matrix| matrix.steps[1] == 1)
                && job.finish.alpha == T::ONE
                && (job.finish.beta == T::ONE || !job.finish.reads_output()));
        // SAFETY: the product is valid, and Helium's loop gets only a plain one of `f32`.
        unsafe {
            if T::IS_SINGLE && is_plain {
                sums::multiply(job)
            } else {
                Vfp.multiply::<T, GENERAL>(job)
            }
        }
    }

    #[inline(always)]
    unsafe fn fold<T: Lanes>(
        self,
        job: &FloatAggregation<T>,
        nodes: Nodes,
        columns: usize,
    ) -> bool {
        // SAFETY: the job suits both loops, and Helium's gets only `f32`.
        unsafe {
            (T::IS_SINGLE && sums::fold(job, nodes, columns)) || Vfp.fold(job, nodes, columns)
        }
    }
}
