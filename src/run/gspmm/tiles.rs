//! The two outer loops of gspmm: blocks of rows, and tiles of their features.

use crate::Graph;
use crate::micro::Core;
use crate::micro::gspmm::{
    Choices, FloatAggregation, SwizzleLoop, TileLoop, reduce_scalars, sum_hub, swizzle_loops,
};
use crate::micro::parts::{
    ARG, AnyOp, Copied, Cut, Features, Isa, LHS, Lanes, OUT, RHS, Vector, for_each_batch,
};
use crate::plan::{BLOCK_ROWS, GspmmPlan, row_blocks};
use crate::spec::Op;

/// # Safety
/// - The job is valid for `graph`, and `plan` and `features` were made from its views.
#[inline(always)]
pub unsafe fn over_tiles<T: Lanes, C: Core>(
    core: C,
    job: &FloatAggregation<T>,
    plan: &GspmmPlan,
    features: &Features,
    graph: &Graph,
) {
    let (simd, rows) = (core.isa(), graph.num_dst());
    // SAFETY: the loops match the cut, and the plan cuts into scalars only rows that adjoin.
    unsafe {
        match core.row_loops(job, plan.cut) {
            Some(loops) => {
                over_runs(simd, job, features, graph, loops, plan.block_rows, job.reduce.sums())
            }
            None if const { !<C::Isa as pulp::Simd>::IS_SCALAR } && plan.cut == Cut::Scalars => {
                match job.op {
                    Op::Copy => reduce_scalars::<T, _, Copied>(simd, job, rows),
                    _ => reduce_scalars::<T, _, AnyOp>(simd, job, rows),
                }
            }
            None => over_swizzles(simd, job, features, graph, swizzle_loops(job)),
        }
    }
}

/// # Safety
/// - The job is valid for `graph`, and `features` were planned from its views.
/// - `loops` suit the strides of the inner run. With `has_hubs`, they write sums to the output.
#[inline(never)]
pub unsafe fn over_runs<T: Lanes, S: Isa>(
    simd: S,
    job: &FloatAggregation<T>,
    features: &Features,
    graph: &Graph,
    loops: Choices<TileLoop<T, S>>,
    block_rows: usize,
    has_hubs: bool,
) {
    let (run, lanes) = (features.run(), Vector::<T, S>::LANES);
    let is_one_tile =
        features.is_single_run() && loops.iter().any(|&(size, _)| size == run.len.div_ceil(lanes));
    let mut tile_job = *job;
    let block_rows = if is_one_tile { graph.num_dst() } else { block_rows };
    for (rows, is_hub) in row_blocks(graph, has_hubs, block_rows) {
        for mut offsets in features.run_starts() {
            let mut left = run.len;
            while let Some(&(size, tile_loop)) =
                loops.iter().find(|(size, _)| (size - 1) * lanes < left)
            {
                let len = left.min(size * lanes);
                tile_job.lhs.rows = job.lhs.rows.shifted(offsets[LHS]);
                tile_job.rhs.rows = job.rhs.rows.shifted(offsets[RHS]);
                (tile_job.out, tile_job.arg) =
                    (job.out.shifted(offsets[OUT]), job.arg.shifted(offsets[ARG]));
                // SAFETY: the rows now start at the tile, whose `len` elements lie within the run.
                unsafe {
                    let last_lanes = len - (size - 1) * lanes;
                    if is_hub {
                        let sum_part = |part: &_| tile_loop(simd, part, 0..1, last_lanes);
                        sum_hub(&tile_job, rows.start, 0, len, &sum_part);
                    } else {
                        tile_loop(simd, &tile_job, rows.clone(), last_lanes);
                    }
                }
                offsets = run.advance(offsets, len as isize);
                left -= len;
            }
        }
    }
}

/// # Safety
/// - The job is valid for `graph`, and `features` were planned from its views.
#[inline(never)]
unsafe fn over_swizzles<T: Lanes, S: Isa>(
    simd: S,
    job: &FloatAggregation<T>,
    features: &Features,
    graph: &Graph,
    loops: Choices<SwizzleLoop<T, S>>,
) {
    for_each_batch::<T, S>(simd, features, 1, |batch| {
        for (rows, is_hub) in row_blocks(graph, job.reduce.sums(), BLOCK_ROWS) {
            let mut left = batch;
            while let Some((tile_loop, (tile, rest))) = loops
                .iter()
                .filter(|&&(size, _)| !is_hub || size == 1)
                .find_map(|&(size, tile_loop)| Some((tile_loop, left.split_at_checked(size)?)))
            {
                // SAFETY: the swizzles were planned from the job's own features.
                unsafe {
                    match tile {
                        [swizzle] if is_hub => {
                            let (offset, len) = (swizzle.offsets[OUT], swizzle.lanes.into());
                            let sum_part = |part: &_| tile_loop(simd, part, 0..1, tile);
                            sum_hub(job, rows.start, offset, len, &sum_part);
                        }
                        _ => tile_loop(simd, job, rows.clone(), tile),
                    }
                }
                left = rest;
            }
        }
    });
}
