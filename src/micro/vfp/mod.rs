//! The core of Arm's single-precision FPU, as on Cortex-M4F, M7, M33 and M55.
//!
//! LLVM loads floats one by one, stores them likewise at two cycles each, and adds each product
//! right after it is made, which stalls. Rust cannot name these registers as operands, so the `.s`
//! files hold whole loops. Each sums in the order of the generic scalar loop that it replaces, and
//! gives its bits. `f64` inherits those.

/// Runs assembly that, like a C function, may change r0 to r3, r12, lr and d0 to d7. `clobber_abi` would
/// also name d16 to d31, which a Cortex-M lacks.
macro_rules! call {
    ($($code:expr),+; $($operands:tt)*) => {
        core::arch::asm!(
            $($code,)+ $($operands)*,
            lateout("r1") _, lateout("r2") _, lateout("r3") _, lateout("r12") _, lateout("lr") _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _,
            out("d4") _, out("d5") _, out("d6") _, out("d7") _,
            options(raw),
        )
    };
}

mod activations;
mod folds;
mod pairs;
mod products;
mod uniform;

use pulp::Scalar;

use super::cores::Core;
use super::elementwise::{Formula, Map, Panel, map_panel};
use super::gemv::MatVec;
use super::gspmm::{FloatAggregation, Nodes};
use super::layer_norm::NormLane;
use super::matmul::MatMul;
use super::parts::{
    Axis, CHAIN, Lanes, Line, PairLoops, Pairing, Scaled, over_rows, rows_before_hub,
};
use crate::spec::Op;
use crate::{Activation, Rng};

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
        // SAFETY: the panel is valid.
        unsafe { map_by_pairs(self, map, panel) }
    }

    #[inline(always)]
    fn pair_loop<T: Lanes>(self, pairing: Pairing) -> Option<PairLoops<T>> {
        if const { T::IS_SINGLE } { pairs::pair_loop(pairing) } else { None }
    }

    #[inline(always)]
    unsafe fn exponentiate<T: Lanes>(
        self,
        shift: T,
        from: Line<T>,
        to: Line<T>,
        len: usize,
    ) -> Option<T> {
        // SAFETY: both lines have `len` elements, which are `f32`.
        (const { T::IS_SINGLE }).then(|| unsafe { activations::exponentiate(shift, from, to, len) })
    }

    #[inline(always)]
    unsafe fn dot_rows<T: Lanes>(self, job: &MatVec<Scaled<T>>) {
        // SAFETY: the product is valid and has the steps for this loop. Only `f32` goes to the assembly.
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
        // SAFETY: the product is valid and has the steps for this loop. Only `f32` goes to the assembly.
        unsafe { if const { T::IS_SINGLE } { self.dot_rows(job) } else { job.by_columns(Scalar) } }
    }

    #[inline(always)]
    unsafe fn dot_elements<T: Lanes>(self, job: &MatVec<Scaled<T>>) {
        // SAFETY: the product is valid and has the steps for this loop. Only `f32` goes to the assembly.
        unsafe { if const { T::IS_SINGLE } { self.dot_rows(job) } else { job.by_elements() } }
    }

    #[inline(always)]
    unsafe fn multiply<T: Lanes, const GENERAL: bool>(self, job: &MatMul<Scaled<T>>) {
        // SAFETY: the product is valid and has the steps for this loop. Only `f32` goes to the assembly.
        unsafe {
            if const { T::IS_SINGLE } {
                products::multiply::<T, GENERAL>(job)
            } else {
                job.by_blocks(Scalar)
            }
        }
    }

    #[inline(always)]
    unsafe fn uniform(self, rng: &mut Rng, interval: [f32; 3], to: *mut f32, len: usize) -> usize {
        let whole = len / 2 * 2;
        if whole > 0 {
            // SAFETY: these are some of the values, in pairs.
            unsafe { uniform::draw(rng, interval, to, whole) };
        }
        whole
    }

    #[inline(always)]
    unsafe fn distances<T: Lanes>(
        self,
        query: *const T,
        points: Line<T>,
        [count, width]: [usize; 2],
        to: *mut T,
    ) -> bool {
        debug_assert!(count > 0 && width > 0);
        if const { T::IS_SINGLE } {
            // SAFETY: the loop covers just those rows and results, and restores the other registers.
            unsafe {
                call!(
                    include_str!("turns.s"), include_str!("distances.s");
                    inout("r0") to => _, in("r1") query, in("r2") points.first, in("r3") count,
                    in("r12") points.in_bytes().step, in("lr") width
                )
            }
        }
        T::IS_SINGLE
    }

    #[inline(always)]
    unsafe fn normalise<T: Lanes>(self, lane: &NormLane<T>) -> bool {
        let NormLane { out, x, weight, other, len, epsilon } = *lane;
        debug_assert!([out.step, x.step, weight.step, other.step] == [1; 4] && len > 0);
        if const { T::IS_SINGLE } {
            // SAFETY: the loop covers just the lane, and restores the other registers.
            unsafe {
                call!(
                    include_str!("across.s"), include_str!("norm.s");
                    inout("r0") out.first => _, in("r1") x.first, in("r2") weight.first, in("r3") len,
                    in("r12") other.first, in("lr") epsilon.carried()
                )
            }
        }
        T::IS_SINGLE
    }

    #[inline(always)]
    unsafe fn softmax_gradient<T: Lanes>(self, mut at: [*mut T; 3], indptr: &[u32]) -> bool {
        debug_assert!(indptr.len() > 1 && rows_before_hub(indptr, CHAIN) + 1 == indptr.len());
        if let (true, Some((&start, ends))) = (T::IS_SINGLE, indptr.split_first()) {
            Axis::NEIGHBOURS.step(&mut at, start as isize);
            // SAFETY: the loop covers just the groups, and restores the other registers.
            unsafe {
                call!(
                    include_str!("softmax_gradient.s");
                    inout("r0") at[0] => _, in("r1") at[1], in("r2") at[2], in("r3") start,
                    in("r12") ends.as_ptr(), in("lr") ends.as_ptr_range().end
                )
            }
        }
        T::IS_SINGLE
    }

    #[inline(always)]
    unsafe fn fold<T: Lanes>(
        self,
        job: &FloatAggregation<T>,
        nodes: Nodes,
        columns: usize,
    ) -> bool {
        // SAFETY: the job suits the loop, and its elements are `f32`.
        (const { T::IS_SINGLE }) && unsafe { folds::fold(job, nodes, columns) }
    }

    #[inline(always)]
    unsafe fn weigh_scalars<T: Lanes>(self, job: &FloatAggregation<T>, nodes: Nodes) -> bool {
        // SAFETY: the nodes are some of a valid job's, and its elements are `f32`.
        (const { T::IS_SINGLE }) && unsafe { folds::weigh_scalars(job, nodes) }
    }

    #[inline(always)]
    unsafe fn fold_pairs<T: Lanes>(
        self,
        job: &FloatAggregation<T>,
        nodes: Nodes,
        columns: usize,
    ) -> bool {
        // SAFETY: the elements are `f32`, and the rest is this function's own contract.
        (const { T::IS_SINGLE }) && unsafe { folds::fold_pairs(job, nodes, columns) }
    }
}

/// With the loops for rows of `core`, where it has one.
///
/// # Safety
/// - The panel is valid.
#[inline(always)]
pub unsafe fn map_by_pairs<T: Lanes, M: Map<T, N>, const N: usize>(
    core: impl Core,
    map: M,
    panel: &Panel<T, N>,
) {
    // The output comes first, and in an update it is the left operand too.
    let [out, lhs, rhs] = const { [0, N.saturating_sub(2), N - 1] };
    let (steps, formula) = (&panel.run.strides, map.formula().filter(|_| T::IS_SINGLE));
    let (pairing, operands) = match &formula {
        Some(Formula::Activate(Activation::Relu)) if steps[out] == 1 && steps[rhs] == 1 => {
            (Some(Pairing::Relu), [panel.starts(rhs); 2])
        }
        &Some(Formula::Activate(activation)) => {
            for row in 0..panel.rows.len {
                let from = Line::new(panel.starts(rhs).at(row), steps[rhs]);
                let to = Line::new(panel.starts(out).at(row), steps[out]);
                // SAFETY: the row starts a run of the panel.
                unsafe { activations::activate(activation, from, to, panel.run.len) };
            }
            return;
        }
        Some(Formula::AddScaled(alpha)) if steps[rhs] == 1 => {
            (Some(Pairing::AddScaled), [panel.starts(rhs), Line::new(alpha, 0)])
        }
        &Some(Formula::Arithmetic(op @ (Op::Add | Op::Mul))) if steps[lhs] == 0 => {
            (Pairing::of(op, [steps[rhs], 0]), [panel.starts(rhs), panel.starts(lhs)])
        }
        &Some(Formula::Arithmetic(op)) => {
            (Pairing::of(op, [steps[lhs], steps[rhs]]), [panel.starts(lhs), panel.starts(rhs)])
        }
        _ => (None, [Line::NONE; 2]),
    };
    // SAFETY: the pairing is the function, and was chosen for these steps.
    unsafe {
        if steps[out] == 1
            && let Some(pairing) = pairing
            && let Some(pair_loop) = core.pair_loop(pairing)
        {
            let lines = &[operands[0], operands[1], panel.starts(out)];
            return over_rows(pair_loop.row, lines, panel.rows.len, panel.run.len);
        }
        map_panel(Scalar, map, panel)
    }
}
