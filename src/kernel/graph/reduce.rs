//! gspmm: picks the loops for a call and runs them over blocks of rows.

use core::marker::PhantomData;
use core::ops::Range;

use super::pieces::{Piece, for_each_batch};
use super::reducers::{Extreme, Job, ReduceRow, Total};
use super::scalars::reduce_scalars;
use super::tile::{Run, Tile};
use super::{
    ARG, Cut, Features, LHS, OUT, Operand, PREFETCH_DISTANCE, RHS, Reducer, Rows, Target,
    backend_for, put_vector_first,
};
use crate::kernel::arch::{HAS_SIMD, Isa, dispatch};
use crate::kernel::indices::Indices;
use crate::kernel::lanes::Lanes;
use crate::kernel::long_sum::{CHAIN, Tally, parts_of};
use crate::kernel::op::{AnyOp, Combine, Copied, Product};
use crate::kernel::vector::Vector;
use crate::kernel::{Op, checked_by_ops};
use crate::view::Axes;
use crate::{Backend, Graph, ViewMut};

/// Rows that take all their tiles before the next rows start, while their indices are in cache.
const BLOCK_ROWS: usize = 32;
/// Features beyond this many bytes are unlikely to stay in any cache.
const MEMORY_FROM_BYTES: usize = 16 << 20;

/// `out[v] = reduce over the edges into v of op(lhs, rhs)`, for operands on sources or edges.
pub fn reduce_rows<T: Lanes>(
    backend: Backend,
    graph: &Graph,
    op: Op,
    operands: [Operand<T>; 2],
    reducer: Reducer,
    out: &mut ViewMut<T>,
    arg: Option<&mut ViewMut<u32>>,
) {
    let mut features = Features::new();
    if let Some(job) = plan(graph, op, operands, reducer, out, arg, &mut features) {
        let backend = backend_for::<T>(backend, &features, suits_scalars(&job, graph));
        // SAFETY: `plan` took the job and its features from this graph and from views that stay
        // borrowed, and found a row in them for every node and edge.
        dispatch!(backend, |simd| unsafe { run(simd, &job, &features, graph) });
    }
}

/// Whether [`reduce_scalars`] applies, and pays. Gathering costs as much as a scalar loop that
/// only adds, and short rows leave most lanes idle.
fn suits_scalars<T>(job: &Job<T>, graph: &Graph) -> bool {
    let only_adds = job.op == Op::Copy && job.reducer.sums();
    let is_gathered = !job.operands[LHS].1.0.is_null();
    job.operands.iter().all(|(rows, _)| rows.stride == 1)
        && graph.has_mean_degree(8)
        && !(only_adds && is_gathered)
}

/// Returns no job if there is nothing to write.
#[inline(always)]
fn plan<T: Lanes>(
    graph: &Graph,
    mut op: Op,
    [lhs, rhs]: [Operand<T>; 2],
    reducer: Reducer,
    out: &mut ViewMut<T>,
    arg: Option<&mut ViewMut<u32>>,
    features: &mut Features,
) -> Option<Job<T>> {
    if out.is_empty() || !checked_by_ops(lhs.on != Target::Dst && rhs.on != Target::Dst) {
        return None;
    }
    let ((lhs_rows, lhs_axes), (rhs_rows, rhs_axes)) = (lhs.bind(graph)?, rhs.bind(graph)?);
    let (out_rows, out_axes) = Rows::bind(out.origin(), out.layout(), Target::Dst, graph)?;
    let (arg_rows, arg_axes) = match arg {
        Some(arg) if !checked_by_ops(arg.shape().iter().eq(out.shape())) => return None,
        Some(arg) => Rows::bind(arg.origin(), arg.layout(), Target::Dst, graph)?,
        None => (Rows::NONE, Axes::NONE),
    };
    let rhs_axes = if op == Op::Copy { Axes::NONE } else { rhs_axes };
    features.plan(out_axes.lens, &[lhs_axes, rhs_axes, out_axes, arg_axes]);

    let edge_ids = Indices::edge_ids(graph);
    let indices = |on| if on == Target::Src { Indices(graph.sources().as_ptr()) } else { edge_ids };
    let mut operands = [(lhs_rows, indices(lhs.on)), (rhs_rows, indices(rhs.on))];
    let mut first = lhs;
    if put_vector_first(features, &mut op) {
        operands.swap(LHS, RHS);
        first = rhs;
    }
    let prefetch_end = if first.outgrows_caches() {
        graph.num_edges().saturating_sub(PREFETCH_DISTANCE)
    } else {
        0
    };
    let indptr = graph.indptr().as_ptr();
    Some(Job {
        op,
        reducer,
        indptr,
        edge_ids,
        operands,
        out: out_rows,
        arg: arg_rows,
        prefetch_end,
        is_in_memory: HAS_SIMD && first.view.len() > MEMORY_FROM_BYTES / size_of::<T>(),
    })
}

/// Loops for tiles of several sizes, with their register counts: falling, and ending at 1.
type Choices<F> = &'static [(usize, F)];
/// Takes the number of lanes in the last register.
type RunLoop<T, S> = unsafe fn(S, &Job<T>, Range<usize>, usize);
type PieceLoop<T, S> = unsafe fn(S, &Job<T>, Range<usize>, &[Piece<S>]);

/// Copy-sum, weighted sum and copy-max get loops of their own in every size. The other
/// combinations share a few, and without SIMD fewer still.
///
/// # Safety
/// `job` and `features` must come from one [`plan`] for `graph`. With SIMD,
/// operand rows of one element must adjoin.
#[inline(always)]
unsafe fn run<T: Lanes, S: Isa>(simd: S, job: &Job<T>, features: &Features, graph: &Graph) {
    let (sums, num_rows) = (job.reducer.sums(), graph.num_dst());
    let cut = Cut::choose::<T, S>(features, true);
    if const { !S::IS_SCALAR } && cut == Cut::Scalars {
        // SAFETY: the caller's contract.
        return unsafe {
            match job.op {
                Op::Copy => reduce_scalars::<T, S, Copied>(simd, job, num_rows),
                _ => reduce_scalars::<T, S, AnyOp>(simd, job, num_rows),
            }
        };
    }
    let runs = match (cut, job.op, sums) {
        (Cut::Scaled, Op::Copy, true) => Some(Loops::<T, S, Copied, Total>::hot()),
        (Cut::Scaled, Op::Mul, true) => Some(Loops::<T, S, Product, Total>::hot()),
        (Cut::Scaled, Op::Copy, false) if job.arg.first.is_null() => {
            Some(Loops::<T, S, Copied, Extreme<false>>::warm())
        }
        (Cut::Pieces | Cut::Scalars, ..) => None,
        _ if const { S::IS_SCALAR } => None,
        (Cut::Scaled, Op::Copy, false) => {
            Some(Loops::<T, S, Copied, Extreme<true>>::cold::<true>())
        }
        (Cut::Paired, Op::Mul, true) => Some(Loops::<T, S, Product, Total>::cold::<false>()),
        (Cut::Scaled, _, true) => Some(Loops::<T, S, AnyOp, Total>::cold::<true>()),
        (Cut::Paired, _, true) => Some(Loops::<T, S, AnyOp, Total>::cold::<false>()),
        (Cut::Scaled, _, false) => Some(Loops::<T, S, AnyOp, Extreme<true>>::cold::<true>()),
        (Cut::Paired, _, false) => Some(Loops::<T, S, AnyOp, Extreme<true>>::cold::<false>()),
    };
    let pieces = || match job.op {
        Op::Mul if sums && const { !S::IS_SCALAR } => Loops::<T, S, Product, Total>::pieces(),
        _ if sums => Loops::<T, S, AnyOp, Total>::pieces(),
        _ => Loops::<T, S, AnyOp, Extreme<true>>::pieces(),
    };
    // SAFETY: the caller's contract, and the loops match the cut.
    unsafe {
        match runs {
            Some(loops) => over_runs(simd, job, features, graph, loops),
            None => over_pieces(simd, job, features, graph, pieces()),
        }
    }
}

/// # Safety
/// As for [`run`], and `loops` must suit the strides of the inner run.
#[inline(never)]
unsafe fn over_runs<T: Lanes, S: Isa>(
    simd: S,
    job: &Job<T>,
    features: &Features,
    graph: &Graph,
    loops: Choices<RunLoop<T, S>>,
) {
    let (run, lanes) = (features.run(), Vector::<T, S>::LANES);
    let is_one_tile =
        features.is_single_run() && loops.iter().any(|&(size, _)| size == run.len.div_ceil(lanes));
    let mut tile_job = *job;
    let block_rows = match is_one_tile {
        true => graph.num_dst(),
        // Memory serves neighbouring lines best when they are asked for together.
        false if HAS_SIMD && job.is_in_memory => 1,
        false => BLOCK_ROWS,
    };
    for (rows, is_hub) in blocks(graph, job.reducer, block_rows) {
        for mut offsets in features.run_starts() {
            let mut left = run.len;
            while let Some(&(size, tile_loop)) =
                loops.iter().find(|(size, _)| (size - 1) * lanes < left)
            {
                let len = left.min(size * lanes);
                tile_job.operands[LHS].0 = job.operands[LHS].0.shifted(offsets[LHS]);
                tile_job.operands[RHS].0 = job.operands[RHS].0.shifted(offsets[RHS]);
                (tile_job.out, tile_job.arg) =
                    (job.out.shifted(offsets[OUT]), job.arg.shifted(offsets[ARG]));
                // SAFETY: the rows now start at the tile, whose `len` elements lie within the run.
                unsafe {
                    let last_lanes = len - (size - 1) * lanes;
                    if is_hub {
                        let sum_part = |part: &Job<T>| tile_loop(simd, part, 0..1, last_lanes);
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
/// As for [`run`].
#[inline(never)]
unsafe fn over_pieces<T: Lanes, S: Isa>(
    simd: S,
    job: &Job<T>,
    features: &Features,
    graph: &Graph,
    loops: Choices<PieceLoop<T, S>>,
) {
    for_each_batch::<T, S>(simd, features, 1, |batch| {
        for (rows, is_hub) in blocks(graph, job.reducer, BLOCK_ROWS) {
            let mut left = batch;
            while let Some((tile_loop, (tile, rest))) = loops
                .iter()
                .filter(|&&(size, _)| !is_hub || size == 1)
                .find_map(|&(size, tile_loop)| Some((tile_loop, left.split_at_checked(size)?)))
            {
                // SAFETY: the pieces were planned from the job's own features.
                unsafe {
                    match tile {
                        [piece] if is_hub => {
                            let sum_part = |part: &Job<T>| tile_loop(simd, part, 0..1, tile);
                            sum_hub(
                                job,
                                rows.start,
                                piece.offsets[OUT],
                                piece.lanes.into(),
                                &sum_part,
                            );
                        }
                        _ => tile_loop(simd, job, rows.clone(), tile),
                    }
                }
                left = rest;
            }
        }
    });
}

/// Up to `most` rows at a time. A hub, whose sum is longer than a chain, comes alone and says so.
fn blocks(
    graph: &Graph,
    reducer: Reducer,
    most: usize,
) -> impl Iterator<Item = (Range<usize>, bool)> {
    let (mut end, mut hub) = (0, 0);
    core::iter::from_fn(move || {
        let (start, rows) = (end, graph.num_dst());
        if hub <= start {
            hub = if reducer.sums() { graph.first_hub(start..rows, CHAIN) } else { rows };
        }
        end += most.min(hub - start).max(1);
        (start < rows).then_some((start..end, hub == start))
    })
}

/// Writes `len` results of a hub from `offset` on. `sum_part` gets each chain of its edges as a
/// graph of one row, and leaves their sums in the place of those results.
///
/// # Safety
/// `row` must be a row of the job's graph, and the results neighbours within its row of the output.
#[inline(never)]
unsafe fn sum_hub<T: Lanes>(
    job: &Job<T>,
    row: usize,
    offset: isize,
    len: usize,
    sum_part: &dyn Fn(&Job<T>),
) {
    let (out, tally) = (Rows { first: job.out.at(row), stride: 0 }, &mut Tally::<T>::new());
    tally.restart(len);
    // SAFETY: the caller's contract; `indptr` has one entry more than there are rows.
    unsafe {
        let results = out.first.offset(offset);
        let positions = *job.indptr.add(row) as usize..*job.indptr.add(row + 1) as usize;
        for part in parts_of(positions.clone(), CHAIN) {
            let indptr = [part.start as u32, part.end as u32];
            sum_part(&Job { reducer: Reducer::Sum, indptr: indptr.as_ptr(), out, ..*job });
            for (at, part) in tally.parts().iter_mut().enumerate() {
                *part = *part + *results.add(at);
            }
            tally.carry();
        }
        let divisor = T::from_count(if job.reducer == Reducer::Mean { positions.len() } else { 1 });
        for (at, &total) in tally.totals().iter().enumerate() {
            *results.add(at) = total / divisor;
        }
    }
}

/// The loops for one operation and reducer.
struct Loops<T, S, C, R>(PhantomData<(T, S, C, R)>);

macro_rules! sizes {
    ($($size:literal),* => $function:ident $(, $flag:ident)?) => { sizes!(@ $function, [$($flag)?], $($size),*) };
    (@ $function:ident, [], $($size:literal),*) => { const { &[$(($size, Self::$function::<$size> as _)),*] } };
    (@ $function:ident, [$flag:ident], $($size:literal),*) => {
        const { &[$(($size, Self::$function::<$size, $flag> as _)),*] }
    };
}

impl<T: Lanes, S: Isa, C: Combine, R: ReduceRow> Loops<T, S, C, R> {
    fn hot() -> Choices<RunLoop<T, S>> {
        if const { S::IS_SCALAR } {
            sizes!(8, 4, 2, 1 => hot_run)
        } else {
            sizes!(8, 7, 6, 5, 4, 3, 2, 1 => hot_run)
        }
    }

    fn warm() -> Choices<RunLoop<T, S>> {
        if const { S::IS_SCALAR } { sizes!(4, 1 => hot_run) } else { Self::hot() }
    }

    fn cold<const SCALED: bool>() -> Choices<RunLoop<T, S>> {
        sizes!(4, 2, 1 => run, SCALED)
    }

    fn pieces() -> Choices<PieceLoop<T, S>> {
        if const { HAS_SIMD } { sizes!(4, 2, 1 => piece_tile) } else { sizes!(1 => piece_tile) }
    }

    /// # Safety
    /// Each row of the job must start a run of `K - 1` registers and `last_lanes` elements.
    unsafe fn run<const K: usize, const SCALED: bool>(
        simd: S,
        job: &Job<T>,
        rows: Range<usize>,
        last_lanes: usize,
    ) {
        simd.enter(
            #[inline(always)]
            // SAFETY: the caller's contract.
            move || unsafe {
                Self::each_row::<K>(simd, *job, Run::<S, SCALED>::new::<T>(simd, last_lanes), rows)
            },
        );
    }

    /// Short rows of narrow features spend their time on branches, and the more are taken, the less
    /// a predictor learns of the degrees. So the usual call gets a loop with all else compiled out.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    unsafe fn hot_run<const K: usize>(
        simd: S,
        job: &Job<T>,
        rows: Range<usize>,
        last_lanes: usize,
    ) {
        let is_usual = job.prefetch_end == 0
            && job.reducer == R::USUAL
            && (!C::READS_RHS || job.operands[RHS].0.stride == 1);
        let is_whole = last_lanes == Vector::<T, S>::LANES;
        // SAFETY: the caller's contract.
        unsafe {
            if const { HAS_SIMD && K <= 4 } && is_usual && is_whole {
                Self::usual_run::<K, true>(simd, job, rows, last_lanes)
            } else if const { !S::IS_SCALAR && K == 1 } && is_usual {
                Self::usual_run::<K, false>(simd, job, rows, last_lanes)
            } else {
                Self::run::<K, true>(simd, job, rows, last_lanes)
            }
        }
    }

    /// # Safety
    /// As for [`run`](Self::run). With `WHOLE`, the last register must be full.
    #[inline(always)]
    unsafe fn usual_run<const K: usize, const WHOLE: bool>(
        simd: S,
        job: &Job<T>,
        rows: Range<usize>,
        last_lanes: usize,
    ) {
        simd.enter(
            #[inline(always)]
            move || {
                let mut job = Job { prefetch_end: 0, reducer: R::USUAL, ..*job };
                // `hot_run` checked this stride, but not for a copy, whose rows may run any way.
                if C::READS_RHS {
                    job.operands[RHS].0.stride = 1;
                }
                let tile: Run<S, true> =
                    if WHOLE { Run::whole::<T>() } else { Run::new::<T>(simd, last_lanes) };
                // SAFETY: the caller's contract.
                unsafe { Self::each_row::<K>(simd, job, tile, rows) }
            },
        );
    }

    /// # Safety
    /// `pieces` must have been planned for the job's views.
    unsafe fn piece_tile<const K: usize>(
        simd: S,
        job: &Job<T>,
        rows: Range<usize>,
        pieces: &[Piece<S>],
    ) {
        let Some(tile) = pieces.first_chunk::<K>() else { return };
        simd.enter(
            #[inline(always)]
            // SAFETY: the caller's contract.
            move || unsafe { Self::each_row::<K>(simd, *job, *tile, rows) },
        );
    }

    /// Takes copies of the job and the tile, so that no store can seem to change them.
    ///
    /// # Safety
    /// `rows` must lie within the job's graph, and `tile` within its views.
    #[inline(always)]
    unsafe fn each_row<const K: usize>(
        simd: S,
        job: Job<T>,
        tile: impl Tile<T, S, K>,
        rows: Range<usize>,
    ) {
        // SAFETY: the caller's contract; `indptr` has one entry more than there are rows.
        unsafe {
            let mut start = *job.indptr.add(rows.start) as usize;
            for row in rows {
                let end = *job.indptr.add(row + 1) as usize;
                R::reduce::<T, S, C, K>(simd, &job, &tile, row, start..end);
                start = end;
            }
        }
    }
}
