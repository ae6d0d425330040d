//! Sums over edges in any order, without a graph.

use core::ops::Range;

use super::elementwise::copy_rows;
use crate::micro::elementwise::{AddScaled, Panel};
use crate::micro::parts::*;
use crate::micro::{Core, on_core};
use crate::plan::Machine;

use crate::spec::compact::check_edge_list;
use crate::view::{Rows, RowsMut};
use crate::{Backend, Error};

#[inline(always)]
pub fn sum_edges(
    backend: Backend,
    [src, dst]: [&[u32]; 2],
    weights: Option<&[f32]>,
    own: f32,
    x: Rows<f32>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    check_edge_list([src, dst], weights.map(<[f32]>::len), x.shape(), own != 0.0, out.shape())?;
    let ([rows, width], x, out) = (out.shape(), x.line(), out.as_rows().line());
    if width == 0 {
        return Ok(());
    }
    let backend = Machine::of::<f32>(backend).for_width(width).backend;
    let weights = weights.map_or(Line::new(&1.0, 0), |weights| Line::new(weights.as_ptr(), 1));
    // SAFETY: `out` is mutable, each index is one of the rows, and with `own` both have the same.
    unsafe {
        let (run, down) =
            (Axis { len: width, strides: [1, 0] }, Axis { len: rows, strides: [out.step, 0] });
        copy_rows(backend, (&0.0, out.first), [&run, &down]);
        for Range { start, end } in parts_of(0..if own != 0.0 { rows } else { 0 }, BLOCK_EDGES) {
            let rows = [
                EdgeRows::counted(x.skip(start)),
                EdgeRows::counted(Line::new(&own, 0)),
                EdgeRows::counted(out.skip(start)),
            ];
            add_scaled(backend, &EdgeBlock { len: end - start, rows }, width);
        }
        for Range { start, end } in parts_of(0..src.len(), BLOCK_EDGES) {
            let (from, to) = (src.as_ptr().add(start), dst.as_ptr().add(start));
            let rows = [
                EdgeRows::picked(x, from),
                EdgeRows::counted(weights.skip(start)),
                EdgeRows::picked(out, to),
            ];
            add_scaled(backend, &EdgeBlock { len: end - start, rows }, width);
        }
    }
    Ok(())
}

/// # Safety
/// - As for a loop of [`Pairing::AddScaled`].
#[inline(always)]
unsafe fn add_scaled(backend: Backend, block: &EdgeBlock<f32>, len: usize) {
    // SAFETY: each edge's rows start the run, and its weight.
    on_core!(backend, |core| unsafe {
        if let Some(pair_loop) = core.pair_loop(Pairing::AddScaled) {
            return pair_loop(block, len);
        }
        for edge in 0..block.len {
            let ([x, weight, out], run) = (block.edge(edge), Axis { len, strides: [1; 2] });
            core.map(AddScaled(*weight), &Panel { origins: [out, x], run, rows: Axis::UNIT });
        }
    });
}
