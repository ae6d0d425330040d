//! Sums and extremes of in-edges.

use crate::Reduce;
use crate::micro::gspmm::{FloatAggregation, Nodes};
use crate::micro::parts::{Gathered, Indices, Lanes, Line};
use crate::spec::Op;

/// What `folds.s` reads, in its order. Steps are in bytes. It advances `out` and `indptr`.
#[repr(C)]
struct Fold<T> {
    row_step: isize,
    row_indices: Indices,
    weights: Line<T>,
    weight_indices: Indices,

    out: *mut T,
    first_row: *mut T,
    columns: usize,
    indptr: *const u32,
    out_step: isize,
    /// 0 for a sum, 1 for the least and 2 for the greatest.
    kind: usize,
    last_end: *const u32,
}

/// Returns false if the generic loops must do the work: there is no loop for it, or a candidate for
/// an extreme is NaN.
///
/// # Safety
/// - The job is valid, `nodes` are rows of its output, and their positions are edges.
/// - There is a node and a column. The left operand and the output start that many neighbours, the
///   right operand has one element for each edge, and there is no `arg`.
/// - `T` is `f32`.
#[inline(never)]
pub unsafe fn fold<T: Lanes>(job: &FloatAggregation<T>, nodes: Nodes, columns: usize) -> bool {
    debug_assert!(T::IS_SINGLE && nodes.indptr.len() > 1 && columns > 0 && job.arg.first.is_null());
    let kind = match job.reduce {
        Reduce::Min => 1,
        Reduce::Max => 2,
        _ => 0,
    };
    let weights = match job.op {
        Op::Copy if kind == 0 || columns >= 8 => Line::NONE,
        Op::Mul if kind == 0 => job.rhs.rows.in_bytes(),
        _ => return false,
    };
    let fold = &mut Fold {
        row_step: job.lhs.rows.in_bytes().step,
        row_indices: job.lhs.indices,
        weights,
        weight_indices: job.rhs.indices,
        out: job.out.at(nodes.first),
        first_row: job.lhs.rows.first,
        columns,
        indptr: nodes.indptr.as_ptr(),
        out_step: job.out.in_bytes().step,
        kind,
        last_end: nodes.indptr.as_ptr_range().end.wrapping_sub(1),
    };
    let met_nan: usize;
    // SAFETY: the loop reads those columns in the row of each edge, and any weight, and writes them
    // for each node. It restores the other registers that it uses, and keeps the FPU's flags.
    unsafe { call!(include_str!("folds.s"); inout("r0") &raw mut *fold => met_nan) };
    kind == 0 || met_nan == 0
}

/// What `scalars.s` reads. Steps are in bytes.
#[repr(C)]
struct Scalars<T> {
    out: Line<T>,
    x: Line<T>,
}

/// Returns false, having done nothing, for any other work or unless the weights follow each other.
///
/// # Safety
/// - The job is valid, `nodes` are rows of its output, at least one, and their positions are edges.
/// - `T` is `f32`.
#[inline(never)]
pub unsafe fn weigh_scalars<T: Lanes>(job: &FloatAggregation<T>, nodes: Nodes) -> bool {
    debug_assert!(T::IS_SINGLE && nodes.indptr.len() > 1);
    let Gathered { rows: weights, indices } = job.rhs;
    let suits = job.op == Op::Mul
        && job.reduce.sums()
        && indices == Indices::POSITIONS
        && weights.step == 1;
    let (true, Some(sources), Some((&start, ends))) =
        (suits, job.lhs.indices.array(), nodes.indptr.split_first())
    else {
        return false;
    };
    let scalars =
        &Scalars { out: job.out.skip(nodes.first).in_bytes(), x: job.lhs.rows.in_bytes() };
    // SAFETY: the loop reads each edge's source and weight, and writes each node's result. It restores the
    // other registers that it uses.
    unsafe {
        call!(
            include_str!("across.s"), include_str!("scalars.s");
            inout("r0") scalars => _, in("r1") sources.add(start as usize), in("r2") weights.at(start as usize),
            in("r3") start, in("r12") ends.as_ptr(), in("lr") ends.as_ptr_range().end
        )
    };
    true
}

/// What `eights.s` reads, in the order of its registers. Steps are in bytes.
#[repr(C)]
struct Eights<T> {
    out: *mut T,
    lhs: Line<T>,
    positions: [u32; 2],
    columns: usize,
    lhs_indices: Indices,
    rhs_or_winners: Line<T>,
    kind: usize,
    rhs_indices_or_ids: Indices,
}

/// Returns false as [`fold`] does.
///
/// # Safety
/// - The job is valid, `nodes` are rows of its output, and their positions are edges.
/// - Every view that the job uses starts that many neighbours, at least eight.
/// - `T` is `f32`.
#[inline(never)]
pub unsafe fn fold_pairs<T: Lanes>(
    job: &FloatAggregation<T>,
    nodes: Nodes,
    columns: usize,
) -> bool {
    debug_assert!(T::IS_SINGLE && columns >= 8);
    let (kind, rhs_indices_or_ids) = match (job.op, job.reduce) {
        (Op::Copy, Reduce::Max) if !job.arg.first.is_null() => (0, job.edge_ids),
        (Op::Add, Reduce::Sum | Reduce::Mean) => (1, job.rhs.indices),
        (Op::Mul, Reduce::Sum | Reduce::Mean) => (2, job.rhs.indices),
        _ => return false,
    };
    let mut node = Eights {
        out: job.out.first,
        lhs: job.lhs.rows.in_bytes(),
        positions: [0; 2],
        columns,
        lhs_indices: job.lhs.indices,
        rhs_or_winners: job.rhs.rows.in_bytes(),
        kind,
        rhs_indices_or_ids,
    };
    for (row, ends) in (nodes.first..).zip(nodes.indptr.windows(2)) {
        (node.out, node.positions) = (job.out.at(row), [ends[0], ends[1]]);
        if kind == 0 {
            node.rhs_or_winners.first = job.arg.at(row).cast();
        }
        // SAFETY: the loop reads those columns in the rows of the node's edges, and writes them for the
        // node. It restores the other registers that it uses, and keeps the FPU's flags.
        unsafe {
            let met_nan: usize;
            call!(include_str!("eights.s"); inout("r0") &raw const node => met_nan);
            if kind == 0 && met_nan != 0 {
                return false;
            }
        }
    }
    true
}
