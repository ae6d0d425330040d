//! The outer loops of gspmm without lanes: the runs of the features, and the rows between hubs.

use core::ops::Range;

use crate::Reduce;
use crate::micro::gspmm::{FloatAggregation, Nodes};
use crate::micro::parts::*;
use crate::micro::{Core, ScalarCore};
use crate::target::HAS_VFP;

/// # Safety
/// - The job is valid for `indptr`, and `features` were planned from its views.
#[inline(always)]
pub unsafe fn fold_runs<T: Lanes>(
    job: &mut FloatAggregation<T>,
    features: &Features,
    indptr: &[u32],
) {
    let (lhs, rhs, out, arg) = (job.lhs.rows, job.rhs.rows, job.out, job.arg);
    for offsets in (0..).map_while(|index| features.nth_run(None, index)) {
        (job.lhs.rows, job.rhs.rows) = (lhs.shifted(offsets[LHS]), rhs.shifted(offsets[RHS]));
        (job.out, job.arg) = (out.shifted(offsets[OUT]), arg.shifted(offsets[ARG]));
        // SAFETY: the rows now start at a run.
        unsafe { fold_run::<T, true>(job, features.run(), indptr) };
    }
}

/// Without `GENERAL`, the operation is a copy or a product by one weight, rows are contiguous, and
/// there is no `arg`.
///
/// # Safety
/// - The job is valid for `indptr`, and each row of its views starts `run`, which is not empty.
#[inline(never)]
pub unsafe fn fold_run<T: Lanes, const GENERAL: bool>(
    job: &FloatAggregation<T>,
    run: &Axis<4>,
    indptr: &[u32],
) {
    let mut first = 0;
    for (row, ends) in indptr.windows(2).enumerate() {
        if (ends[1] - ends[0]) as usize > CHAIN && job.reduce.sums() {
            // SAFETY: these are the rows since the last hub, and this one.
            unsafe {
                fold::<T, GENERAL>(
                    job,
                    run,
                    Nodes { first, indptr: indptr.get(first..=row).unwrap_or(&[]) },
                    0..run.len,
                );
                fold_hub::<T, GENERAL>(job, run, row, ends[0] as usize..ends[1] as usize);
            }
            first = row + 1;
        }
    }
    // SAFETY: these are the other rows, and each result has just been written.
    unsafe {
        fold::<T, GENERAL>(
            job,
            run,
            Nodes { first, indptr: indptr.get(first..).unwrap_or(&[]) },
            0..run.len,
        );
        if job.reduce != Reduce::Mean {
            return;
        }
        for (row, ends) in indptr.windows(2).enumerate() {
            let results = Line::new(job.out.at(row), if GENERAL { run.strides[OUT] } else { 1 });
            let degree = T::from_u32((ends[1] - ends[0]).max(1));
            for column in 0..run.len {
                *results.at(column) = *results.at(column) / degree;
            }
        }
    }
}

/// Sums a chain of edges at a time in the place of the results, and collects them in a tally.
///
/// # Safety
/// - As for [`fold_run`], and `positions` are the edges of `row`.
#[inline(never)]
unsafe fn fold_hub<T: Lanes, const GENERAL: bool>(
    job: &FloatAggregation<T>,
    run: &Axis<4>,
    row: usize,
    positions: Range<usize>,
) {
    let tally = &mut Tally::new();
    for columns in parts_of(0..run.len, TALLY_LEN) {
        let results = Line::new(job.out.at(row), if GENERAL { run.strides[OUT] } else { 1 })
            .skip(columns.start);
        tally.restart(columns.end - columns.start);
        // SAFETY: each chain is some edges of the row, and the tally has a sum for each column.
        unsafe {
            for chain in parts_of(positions.clone(), CHAIN) {
                let nodes = Nodes { first: row, indptr: &[chain.start as u32, chain.end as u32] };
                fold::<T, GENERAL>(job, run, nodes, columns.clone());
                tally.add(results);
            }
            for (at, &total) in tally.totals().iter().enumerate() {
                *results.at(at) = total;
            }
        }
    }
}

/// # Safety
/// - As for [`fold_run`], with `nodes` among its rows and some `columns` of the run.
#[inline(never)]
unsafe fn fold<T: Lanes, const GENERAL: bool>(
    job: &FloatAggregation<T>,
    run: &Axis<4>,
    nodes: Nodes,
    mut columns: Range<usize>,
) {
    let strides = &run.strides;
    let adjoins = !GENERAL
        || run.len == 1
        || (strides[LHS] == 1 && strides[OUT] == 1 && (strides[RHS] | strides[ARG]) as usize <= 1);
    let is_usual = !GENERAL || (adjoins && strides[RHS] == 0 && job.arg.first.is_null());
    // SAFETY: each loop is chosen for the strides that it needs, and stays within the columns.
    unsafe {
        if nodes.indptr.len() < 2 || (is_usual && ScalarCore.fold(job, nodes, &columns)) {
            return;
        }
        while (GENERAL || !HAS_VFP) && adjoins && columns.end - columns.start >= 8 {
            job.fold_columns::<8, GENERAL>(nodes, columns.start, strides);
            columns.start += 8;
        }
        for column in columns {
            job.fold_columns::<1, GENERAL>(nodes, column, strides);
        }
    }
}
