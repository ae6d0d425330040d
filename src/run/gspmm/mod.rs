//! gspmm, by tiles or, with little room, by folds.

mod bf16;
mod folds;
mod tiles;

use crate::micro::gspmm::{Aggregation, transposed_loops};
use crate::micro::parts::{Cut, Features, Lanes, Line, Plain};
use crate::micro::{dispatch, on_core};
use crate::plan::{GspmmPlan, Machine, ShapeMismatch, lookahead, turned};
use crate::spec::{Op, Operand, Target};
use crate::target::HAS_ROOM;
use crate::{Backend, Graph, Reduce, ViewMut};
pub use bf16::sum_widened;
pub(in crate::run) use {folds::fold_run, tiles::over_tiles};

/// `out[v] = reduce over the edges into v of op(lhs, rhs)`, for operands on sources or edges.
#[cfg_attr(target_os = "none", inline(always))]
#[cfg_attr(not(target_os = "none"), inline(never))]
pub fn reduce<T: Lanes>(
    backend: Backend,
    graph: &Graph,
    op: Op,
    operands: [Operand<T>; 2],
    reduce: Reduce,
    out: &mut ViewMut<T>,
    arg: Option<&mut ViewMut<u32>>,
) -> Result<(), ShapeMismatch> {
    let (features, placed) = (&mut Features::new(), operands.map(Operand::placed));
    let (machine, ids) = (Machine::of::<T>(backend), arg.as_deref().map(ViewMut::layout));
    let plan = GspmmPlan::new(machine, graph, (op, reduce), placed, (out.layout(), ids), features)?;
    let Some(plan) = plan else {
        return Ok(());
    };
    let ([lhs, rhs], out) = (turned(operands, plan.is_swapped), (out.rows(), Plain::WRITE));
    let job = &mut Aggregation::over(graph, (plan.op, reduce), lhs.rows(), rhs.rows(), out);
    (job.arg, job.prefetch_end) = (arg.map_or(Line::NONE, ViewMut::rows), plan.prefetch_end);
    // SAFETY: the plan found a row in these views for every node and edge, and gave the features.
    unsafe {
        if HAS_ROOM {
            on_core!(plan.backend, |core| over_tiles(core, job, &plan, features, graph));
        } else {
            folds::fold_runs(job, features, graph.indptr());
        }
    }
    Ok(())
}

/// Adds each row of `upstream`, times any weight, to the sources of its edges: whole for a sum, and
/// divided among them for a mean. Returns false, having done nothing, unless the rows suit the lanes.
#[inline(never)]
pub fn add_transposed<T: Lanes>(
    backend: Backend,
    graph: &Graph,
    (upstream, reduce): (Operand<T>, Reduce),
    weights: Option<Operand<T>>,
    grad: &mut ViewMut<T>,
) -> Result<bool, ShapeMismatch> {
    let (features, op) = (&mut Features::new(), if weights.is_some() { Op::Mul } else { Op::Copy });
    let (own, outputs) = ((Target::Src, grad.layout()), (upstream.view.layout(), None));
    let placed = [own, weights.map_or(own, Operand::placed)];
    let machine = Machine::of::<T>(backend);
    let plan = GspmmPlan::new(machine, graph, (op, reduce), placed, outputs, features)?;
    let suits =
        |plan: &GspmmPlan| plan.cut == Cut::Scaled && !plan.is_swapped && features.run().len > 1;
    let Some(plan) = plan.filter(suits) else { return Ok(false) };
    let (lhs, out) = ((grad.rows(), Target::Src), (upstream.rows().0, Plain::WRITE));
    let job =
        &mut Aggregation::over(graph, (op, reduce), lhs, weights.map_or(lhs, Operand::rows), out);
    // A row that is added to holds up a store too, so to prefetch pays from a quarter of the size.
    (job.prefetch_end, _) =
        lookahead(machine, graph, [grad.len().saturating_mul(4), features.run().len]);
    // SAFETY: the plan found a row in these views for every node and edge, and cut them into scaled
    // contiguous tiles. These loops write only the left operand, which is a mutable view.
    dispatch!(plan.backend, |simd| unsafe {
        tiles::over_runs(simd, job, features, graph, transposed_loops(op), plan.block_rows, false)
    });
    Ok(true)
}
