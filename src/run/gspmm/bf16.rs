//! The two outer loops of a sum of bf16 rows.

use crate::micro::dispatch;
use crate::micro::gspmm::{Aggregation, Choices, Widened, WidenedLoop, sum_hub, widened_loops};
use crate::micro::parts::{Axis, Copied, Gathered, Isa, Line, Multiplied, Vector};
use crate::plan::{Machine, lookahead, row_blocks};
use crate::spec::{self, Op, Target};
use crate::{Backend, Bf16, Error, Graph, Reduce, View, ViewMut};

#[inline(never)]
pub fn sum_widened(
    backend: Backend,
    graph: &Graph,
    x: &View<Bf16>,
    weights: Option<&View<f32>>,
    out: &mut ViewMut<f32>,
) -> Result<(), Error> {
    let layouts = (x.layout(), weights.map(View::layout));
    let width = spec::gspmm::check_bf16(graph, layouts, out.layout())?;
    let (steps, unread) = ([x.layout().stride(1), out.layout().stride(1)], 0.0);
    let machine = Machine::of::<f32>(backend).if_lanes(steps == [1, 1]).for_width(width);
    // Two elements take the room of an `f32`.
    let (prefetch_end, block_rows) = lookahead(machine, graph, [x.len() / 2, width / 2]);
    let (op, rhs) = match weights {
        Some(weights) => (Op::Mul, Line::new(weights.origin(), weights.layout().stride(0))),
        None => (Op::Copy, Line::new(&raw const unread, 0)),
    };
    let (lhs, out) =
        ((Line::new(x.origin(), x.layout().stride(0)), Target::Src), (out.rows(), Widened));
    let job = &mut Aggregation::over(graph, (op, Reduce::Sum), lhs, (rhs, Target::Edge), out);
    job.prefetch_end = prefetch_end;
    dispatch!(machine.backend, |simd| {
        let loops = match weights {
            Some(_) => widened_loops::<_, Multiplied>(),
            None => widened_loops::<_, Copied>(),
        };
        // SAFETY: the check found a row for each node and edge, and only neighbours get lanes.
        unsafe {
            over_columns(simd, job, graph, loops, Axis { len: width, strides: steps }, block_rows)
        }
    });
    Ok(())
}

/// # Safety
/// - The job is valid for `graph`, and each row of its left operand and its output has `columns`.
/// - With SIMD, those are neighbours.
#[inline(never)]
unsafe fn over_columns<S: Isa>(
    simd: S,
    job: &Aggregation<Widened>,
    graph: &Graph,
    loops: Choices<WidenedLoop<S>>,
    columns: Axis<2>,
    block_rows: usize,
) {
    let (Axis { len: width, strides }, lanes) = (columns, Vector::<f32, S>::LANES);
    let most = if strides == [1, 1] { width } else { 1 };
    let is_one_tile =
        loops.first().is_some_and(|&(size, _)| width <= size * lanes) && !S::IS_SCALAR;
    let block_rows = if is_one_tile { graph.num_dst() } else { block_rows };
    for (rows, is_hub) in row_blocks(graph, true, block_rows) {
        let mut done = 0;
        while done < width
            && let fitting =
                if width < lanes { 0 } else { (width - done).div_ceil(lanes).min(most) }
            && let Some(&(size, tile_loop)) = loops.iter().find(|(size, _)| *size <= fitting)
        {
            // The last register ends with the row, and writes some columns again rather than take a tail.
            let len = if size == 0 { width } else { (width - done).min(size * lanes).max(lanes) };
            let start = done.min(width - len);
            let [from, to] = columns.advance([0; 2], start as isize);
            let lhs = Gathered { rows: job.lhs.rows.shifted(from), ..job.lhs };
            let tile_job = &Aggregation { lhs, out: job.out.shifted(to), ..*job };
            // SAFETY: the rows now start at the tile, whose `len` columns lie within them.
            unsafe {
                if is_hub {
                    sum_hub(tile_job, rows.start, 0, len, &|part| tile_loop(simd, part, 0..1, len));
                } else {
                    tile_loop(simd, tile_job, rows.clone(), len);
                }
            }
            done = start + len;
        }
    }
}
