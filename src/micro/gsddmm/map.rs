//! gsddmm's element-wise operations.

use crate::micro::elementwise::{copy_run, map_run};
use crate::micro::parts::{
    AnyOp, Axis, Combine, Copied, Cut, EdgeBlock, Isa, LHS, Lanes, Line, Multiplied, OUT, RHS,
    Vector, enter, rolled_step,
};
use crate::spec::Op;

/// The loop for a block's runs of some length, unless swizzles must do.
#[inline(always)]
pub fn run_loop<T: Lanes, S: Isa>(cut: Cut, op: Op) -> Option<RunLoop<T, S>> {
    Some(match (cut, op) {
        (Cut::Scalars, Op::Mul) if const { !S::IS_SCALAR } => map_scalars::<T, S, Multiplied>,
        (Cut::Scalars, _) if const { !S::IS_SCALAR } => map_scalars::<T, S, AnyOp>,
        (Cut::Scaled, Op::Copy) => map_runs::<T, S, Copied, true>,
        (Cut::Scaled, Op::Mul) => map_runs::<T, S, Multiplied, true>,
        (Cut::Paired, Op::Mul) => map_runs::<T, S, Multiplied, false>,
        (Cut::Scaled | Cut::Scalars, _) => map_runs::<T, S, AnyOp, true>,
        (Cut::Paired, _) => map_runs::<T, S, AnyOp, false>,
        (Cut::Swizzles, _) => return None,
    })
}

/// The one loop of a core with little room.
///
/// # Safety
/// - Each row of the block starts `run`.
#[inline(never)]
pub unsafe fn map_strided<T: Lanes>(op: Op, block: &EdgeBlock<T>, run: &Axis<4>) {
    let [lhs_step, rhs_step, out_step, _] = run.strides;
    for edge in 0..block.len {
        // SAFETY: the block has this edge, and its rows the run.
        unsafe {
            let [lhs, rhs, out] = block.edge(edge);
            match op {
                Op::Copy => copy_run(
                    Line::new(lhs, lhs_step),
                    Line::new(out, out_step),
                    run.len,
                    &|value| value,
                ),
                _ => map_run(
                    op,
                    [out, lhs, rhs],
                    &Axis { len: run.len, strides: [out_step, lhs_step, rhs_step] },
                ),
            }
        }
    }
}

type RunLoop<T, S> = unsafe fn(S, Op, &EdgeBlock<T>, usize);

/// # Safety
/// - Each row of the block starts `len` neighbouring elements, at least one.
/// - With `SCALED`, one element will do for the right operand.
unsafe fn map_runs<T: Lanes, S: Isa, C: Combine<T>, const SCALED: bool>(
    simd: S,
    op: Op,
    block: &EdgeBlock<T>,
    len: usize,
) {
    debug_assert!(len > 0);
    // SAFETY: the whole registers end at `last`, and `tail` covers the rest of `len`.
    enter!(simd, unsafe {
        let EdgeBlock { len: edges, rows } = *block;
        let (lanes, step) = (Vector::<T, S>::LANES, rolled_step::<T, S>());
        let last = (len - 1) / lanes * lanes;
        let tail = Vector::<T, S>::prefix(simd, len - last);
        for edge in 0..edges {
            let (lhs, rhs, out) = (rows[LHS].at(edge), rows[RHS].at(edge), rows[OUT].at(edge));
            let scalar = Vector::splat(simd, *rhs);
            let mut at = 0;
            while at < last {
                let rhs = if SCALED { scalar } else { Vector::load(simd, None, rhs.add(at)) };
                C::apply(op, Vector::load(simd, None, lhs.add(at)), rhs).store(None, out.add(at));
                at += step;
            }
            let rhs = if SCALED { scalar } else { Vector::load(simd, Some(tail), rhs.add(last)) };
            C::apply(op, Vector::load(simd, Some(tail), lhs.add(last)), rhs)
                .store(Some(tail), out.add(last));
        }
    });
}

/// gsddmm on one element of each row of a block.
///
/// # Safety
/// - Each row of the block is one element, next to that of the row before.
unsafe fn map_scalars<T: Lanes, S: Isa, C: Combine<T>>(
    simd: S,
    op: Op,
    block: &EdgeBlock<T>,
    _len: usize,
) {
    // SAFETY: the second call takes the edges that the first leaves.
    enter!(simd, unsafe {
        let done = map_registers::<T, S, C>(simd, op, *block, 0);
        if const { !S::IS_SCALAR } {
            map_registers::<T, _, C>(pulp::Scalar, op, *block, done);
        }
    });
}

/// Takes whole registers of edges from `edge` on, and returns where they end.
///
/// # Safety
/// - Each row of the block is one element, next to that of the row before.
#[inline(always)]
unsafe fn map_registers<T: Lanes, S: Isa, C: Combine<T>>(
    simd: S,
    op: Op,
    block: EdgeBlock<T>,
    mut edge: usize,
) -> usize {
    let [lhs, rhs, out] =
        [block.rows[LHS].gathered(), block.rows[RHS].gathered(), block.rows[OUT].gathered()];
    while edge + Vector::<T, S>::LANES <= block.len {
        // SAFETY: a whole register of edges is left.
        unsafe {
            let results = C::apply(op, lhs.load(simd, edge), rhs.load(simd, edge));
            if let Some(rows) = out.indices.array() {
                for (lane, &result) in results.lanes().iter().enumerate() {
                    *out.rows.first.add(*rows.add(edge + lane) as usize) = result;
                }
            } else {
                results.store(None, out.rows.first.add(edge));
            }
        }
        edge += Vector::<T, S>::LANES;
    }
    edge
}
