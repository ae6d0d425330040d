//! Aggregation over a graph.

use crate::micro::gspmm::{Aggregation, FloatAggregation};
use crate::micro::parts::{Axis, Features, Line, Plain};
use crate::micro::{ScalarCore, on_core};
use crate::plan::{GspmmPlan, Machine};
use crate::run::gspmm::{fold_run, over_tiles};
use crate::spec::compact::check_aggregate;
use crate::spec::{Op, Target};
use crate::target::HAS_SIMD;
use crate::view::{Rows, RowsMut};
use crate::{Backend, Error, Graph, Reduce};

#[inline(always)]
pub fn aggregate(
    backend: Backend,
    graph: &Graph,
    reduce: Reduce,
    x: Rows<f32>,
    weights: Option<Rows<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    let width =
        check_aggregate(graph, x.shape(), weights.map(|weights| weights.shape()), out.shape())?;
    let (op, rhs) = weights.map_or((Op::Copy, Line::NONE), |weights| (Op::Mul, weights.line()));
    let (lhs, results) = ((x.line(), Target::Src), (out.as_rows().line(), Plain::WRITE));
    let job = &mut Aggregation::over(graph, (op, reduce), lhs, (rhs, Target::Edge), results);
    let mut left = if out.as_rows().is_empty() { 0 } else { x.shape()[1] };
    while left > 0 {
        // SAFETY: each has a row for every node or edge, which now starts at the next head.
        unsafe { run(backend, job, width, graph) };
        job.lhs.rows = job.lhs.rows.shifted(width as isize);
        (job.rhs.rows, job.out) = (job.rhs.rows.shifted(1), job.out.shifted(width as isize));
        left -= width;
    }
    Ok(())
}

/// # Safety
/// - The job is valid for `graph`, and each row of `lhs` and `out` starts `width` neighbours, at
///   least one.
#[inline(always)]
unsafe fn run(backend: Backend, job: &FloatAggregation<f32>, width: usize, graph: &Graph) {
    let (run, machine) = (Axis { len: width, strides: [1, 0, 1, 0] }, Machine::of::<f32>(backend));
    // SAFETY: the run is those neighbours, with one weight for each edge.
    unsafe {
        if const { !HAS_SIMD } {
            return on_core!(backend, |core| fold_run::<f32, false>(
                core,
                job,
                &run,
                graph.indptr()
            ));
        } else if machine.lanes() == 1 {
            return fold_run::<f32, false>(ScalarCore, job, &run, graph.indptr());
        }
        let (features, plan) = (&mut Features::new(), GspmmPlan::of_rows(machine, job.op, width));
        if width > 1 {
            features.wrap(run);
        }
        // A copy's loops may load the other operand, so that must be rows that exist.
        let job = &Aggregation { rhs: if job.op == Op::Copy { job.lhs } else { job.rhs }, ..*job };
        on_core!(plan.backend, |core| over_tiles(core, job, &plan, features, graph));
    }
}
