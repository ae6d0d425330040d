//! The outer loops of gspmm without lanes: the runs of the features, and the rows between hubs.
//!
//! They keep one frame at most between the caller's and a microkernel's, to stay within 1 KB of stack.

use core::ops::Range;

use pulp::Scalar;

use crate::Reduce;
use crate::micro::gspmm::{FloatAggregation, Nodes};
use crate::micro::parts::{
    ARG, Axis, CHAIN, Features, LHS, Lanes, Line, OUT, RHS, Vector, carried, parts_of,
    rows_before_hub,
};
use crate::micro::{Core, ScalarCore};
use crate::spec::Op;
use crate::target::{HAS_FPU, HAS_VFP};

/// # Safety
/// - The job is valid for `indptr`, and `features` were planned from its views.
#[inline(always)]
pub unsafe fn fold_runs<T: Lanes>(
    job: &mut FloatAggregation<T>,
    features: &Features,
    indptr: &[u32],
) {
    let (lhs, rhs, out, arg) = (job.lhs.rows, job.rhs.rows, job.out, job.arg);
    for offsets in features.nth_runs() {
        (job.lhs.rows, job.rhs.rows) = (lhs.shifted(offsets[LHS]), rhs.shifted(offsets[RHS]));
        (job.out, job.arg) = (out.shifted(offsets[OUT]), arg.shifted(offsets[ARG]));
        // SAFETY: the rows now start at a run.
        unsafe { fold_run::<T, true>(ScalarCore, job, features.run(), indptr) };
    }
}

/// Without `GENERAL`, the operation is a copy or a product by one weight, rows are contiguous, and
/// there is no `arg`.
///
/// # Safety
/// - The job is valid for `indptr`, and each row of its views starts `run`, which is not empty.
#[inline(always)]
pub unsafe fn fold_run<T: Lanes, const GENERAL: bool>(
    core: impl Core,
    job: &FloatAggregation<T>,
    run: &Axis<4>,
    indptr: &[u32],
) {
    let mut rest = Nodes { first: 0, indptr };
    // SAFETY: each part is some of the rows, and then each result has been written.
    unsafe {
        while let &[start, end, ..] = rest.indptr {
            let plain =
                rows_before_hub(rest.indptr, if job.reduce.sums() { CHAIN } else { usize::MAX });
            if plain > 0 {
                let indptr = rest.indptr.get(..=plain).unwrap_or(&[]);
                fold::<T, GENERAL>(core, job, run, Nodes { indptr, ..rest });
            } else {
                fold_hub::<T, GENERAL>(job, run, rest.first, start as usize..end as usize);
            }
            let done = plain.max(1);
            rest =
                Nodes { first: rest.first + done, indptr: rest.indptr.get(done..).unwrap_or(&[]) };
        }
        if job.reduce == Reduce::Mean {
            divide(job.out, if GENERAL { run.strides[OUT] } else { 1 }, run.len, indptr);
        }
    }
}

/// # Safety
/// - `out` has a writable row for each node, of `len` elements that are `step` apart.
#[inline(never)]
unsafe fn divide<T: Lanes>(out: Line<T>, step: isize, len: usize, indptr: &[u32]) {
    for (row, ends) in indptr.windows(2).enumerate() {
        let (results, degree) =
            (Line::new(out.at(row), step), T::from_u32((ends[1] - ends[0]).max(1)));
        for column in 0..len {
            // SAFETY: the row has this column.
            unsafe { *results.at(column) = *results.at(column) / degree };
        }
    }
}

/// Sums a chain of edges at a time in the place of a few results, and carries those. Its loops are
/// the ones with the smallest frames.
///
/// # Safety
/// - The job is valid, and each row of its views starts `run`, which is not empty.
/// - `positions` are the edges of `row`.
#[inline(never)]
unsafe fn fold_hub<T: Lanes, const GENERAL: bool>(
    job: &FloatAggregation<T>,
    run: &Axis<4>,
    row: usize,
    positions: Range<usize>,
) {
    const WIDE: usize = 4;
    let results = Line::new(job.out.at(row), if GENERAL { run.strides[OUT] } else { 1 });
    let is_usual = HAS_FPU && (!GENERAL || (adjoins(run) && matches!(job.op, Op::Copy | Op::Mul)));
    let mut first = 0;
    while first < run.len {
        let width = if is_usual && run.len - first >= WIDE { WIDE } else { 1 };
        let mut sums = [[T::ZERO; 2]; WIDE];
        for chain in parts_of(positions.clone(), CHAIN) {
            let nodes = Nodes { first: row, indptr: &[chain.start as u32, chain.end as u32] };
            // SAFETY: the chain is some edges of the row, which has `width` results from `first` on.
            unsafe {
                match width {
                    WIDE => job.fold_columns::<WIDE, false, true>(nodes, first, &run.strides),
                    _ => job.fold_columns::<1, GENERAL, false>(nodes, first, &run.strides),
                }
                for (sum, column) in sums.iter_mut().zip(first..first + width) {
                    carry(sum, &mut *results.at(column));
                }
            }
        }
        first += width;
    }
}

/// Adds one chain's `result` to a total and its remainder, and leaves the total in its place.
#[inline(never)]
fn carry<T: Lanes>([total, rest]: &mut [T; 2], result: &mut T) {
    let [sum, left] =
        carried(Vector::splat(Scalar, *total), Vector::splat(Scalar, *rest + *result));
    (*total, *rest, *result) = (sum.first(), left.first(), sum.first());
}

/// # Safety
/// - The job is valid, and each row of its views starts `run`, which is not empty.
/// - `nodes` are some of its rows.
#[inline(always)]
unsafe fn fold<T: Lanes, const GENERAL: bool>(
    core: impl Core,
    job: &FloatAggregation<T>,
    run: &Axis<4>,
    nodes: Nodes,
) {
    let (strides, mut columns) = (&run.strides, 0..run.len);
    let adjoins = !GENERAL || adjoins(run);
    let is_usual = !GENERAL || (adjoins && strides[RHS] == 0 && job.arg.first.is_null());
    // SAFETY: each loop is chosen for the strides that it needs, and stays within the columns.
    unsafe {
        if run.len == 1 && ScalarCore.weigh_scalars(job, nodes) {
            return;
        }
        if is_usual && core.fold(job, nodes, run.len) {
            return;
        }
        let are_paired = adjoins && (strides[RHS] == 1 || job.op == Op::Copy);
        if GENERAL && are_paired && run.len >= 8 && core.fold_pairs(job, nodes, run.len) {
            return;
        }
        while (GENERAL || !HAS_VFP) && adjoins && columns.end - columns.start >= 8 {
            job.fold_columns::<8, GENERAL, false>(nodes, columns.start, strides);
            columns.start += 8;
        }
        for column in columns {
            job.fold_columns::<1, GENERAL, false>(nodes, column, strides);
        }
    }
}

#[inline(always)]
fn adjoins(&Axis { len, ref strides }: &Axis<4>) -> bool {
    len == 1
        || (strides[LHS] == 1 && strides[OUT] == 1 && (strides[RHS] | strides[ARG]) as usize <= 1)
}
