//! Rows and columns that a list of indices picks.

use super::elementwise::copy_rows;
use crate::error::check_len;
use crate::graph::check_indices;
use crate::micro::elementwise::{Panel, map_scattered};
use crate::micro::parts::Axis;
use crate::micro::{Core, dispatch, on_core};
use crate::plan::Machine;
use crate::spec::Op;
use crate::spec::compact::{check_picks, check_shape};
use crate::target::HAS_SIMD;
use crate::view::{Rows, RowsMut};
use crate::{Backend, Error, Extremum, Reduce};

/// The indices have been checked.
#[inline(always)]
pub fn pick<T: Copy>(x: &[T], index: &[u32], out: &mut [T]) {
    for (slot, &at) in out.iter_mut().zip(index) {
        if let Some(&value) = x.get(at as usize) {
            *slot = value;
        }
    }
}

#[inline(always)]
pub fn gather_columns(x: Rows<f32>, columns: &[u32], out: RowsMut<f32>) -> Result<(), Error> {
    check_shape("out", [x.shape()[0], columns.len()], out.shape())?;
    check_indices("columns", columns, x.shape()[1])?;
    x.each().zip(out.each()).for_each(|(from, to)| pick(from, columns, to));
    Ok(())
}

#[inline(always)]
pub fn from_indices(x: &[u32], out: RowsMut<f32>) -> Result<(), Error> {
    check_len("x", out.shape()[0].saturating_mul(out.shape()[1]), x.len())?;
    let mut indices = x.iter();
    for row in out.each() {
        row.iter_mut().zip(&mut indices).for_each(|(to, &index)| *to = index as f32);
    }
    Ok(())
}

#[inline(always)]
pub fn to_indices(x: Rows<f32>, out: &mut [u32]) -> Result<(), Error> {
    check_len("out", x.shape()[0].saturating_mul(x.shape()[1]), out.len())?;
    let (mut slots, index) = (out.iter_mut(), |x: f32| if x > -1.0 { x as u32 } else { u32::MAX });
    for row in x.each() {
        row.iter().zip(&mut slots).for_each(|(&value, to)| *to = index(value));
    }
    Ok(())
}

/// The index names rows of `x` if it `GATHERS`, and otherwise rows of `out`.
#[inline(always)]
pub fn move_rows<const GATHERS: bool>(
    backend: Backend,
    x: Rows<f32>,
    index: &[u32],
    out: RowsMut<f32>,
) -> Result<(), Error> {
    let (whole, picked) =
        if GATHERS { (x.shape(), ("out", out.shape())) } else { (out.shape(), ("x", x.shape())) };
    check_picks(whole, index, picked)?;
    let (run, x, out) = (&Axis { len: whole[1], strides: [1, 1] }, x.line(), out.as_rows().line());
    let rows = index.iter().enumerate().map(|(row, &at)| match at as usize {
        at if GATHERS => (x.at(at).cast_const(), out.at(row)),
        at => (x.at(row).cast_const(), out.at(at)),
    });
    // SAFETY: each pair is two rows of one width, of which the second is in `out`, which is mutable.
    unsafe {
        match run.len {
            0 => {}
            1 => rows.for_each(|(from, to)| *to = *from),
            width if HAS_SIMD => {
                let rows =
                    rows.map(|(from, to)| (Op::Copy, [to, from.cast_mut(), from.cast_mut()]));
                let backend = Machine::of::<f32>(backend).for_width(width).backend;
                dispatch!(backend, |simd| map_scattered(simd, width, rows))
            }
            _ => rows.for_each(|pair| copy_rows(backend, pair, [run, &Axis::UNIT])),
        }
    }
    Ok(())
}

#[inline(always)]
pub fn scatter(
    backend: Backend,
    reduce: Reduce,
    x: Rows<f32>,
    index: &[u32],
    mut counts: Option<&mut [u32]>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    let [rows, width] = out.shape();
    check_len("counts", rows, counts.as_ref().map_or(rows, |all| all.len()))?;
    check_picks([rows, width], index, ("x", x.shape()))?;
    let backend = Machine::of::<f32>(backend).for_width(width).backend;
    let run = Axis { len: width, strides: [1; 2] };
    let extremum = if reduce == Reduce::Min { Extremum::Min } else { Extremum::Max };
    let has_counts = counts.is_some();
    let rows = index.iter().enumerate().map(|(row, &node)| {
        let count = counts.as_mut().and_then(|all| all.get_mut(node as usize));
        let is_first =
            count.is_some_and(|count| core::mem::replace(count, count.saturating_add(1)) == 0);
        (is_first, out.as_rows().line().at(node as usize), x.line().at(row))
    });
    // SAFETY: each index is a row of `out`, which is mutable, and `x` has one of that width for it.
    on_core!(backend, |core| unsafe {
        if HAS_SIMD && !reduce.sums() {
            let rows = rows.map(|(is_first, to, from)| {
                (extremum, [to, if is_first { from } else { to }, from])
            });
            map_scattered(core.isa(), width, rows);
        } else if HAS_SIMD && !has_counts && width > 1 {
            map_scattered(core.isa(), width, rows.map(|(_, to, from)| (Op::Add, [to, to, from])));
        } else {
            for (is_first, to, from) in rows {
                match width {
                    0 => {}
                    _ if is_first => copy_rows(backend, (from, to), [&run, &Axis::UNIT]),
                    1 if reduce.sums() => *to += *from,
                    _ if reduce.sums() => core.map(Op::Add, &Panel::row([to, to, from], width)),
                    _ => core.map(extremum, &Panel::row([to, to, from], width)),
                }
            }
        }
    });
    Ok(())
}

#[inline(always)]
pub fn finish_scatter(reduce: Reduce, counts: &[u32], out: RowsMut<f32>) -> Result<(), Error> {
    check_len("counts", out.shape()[0], counts.len())?;
    for (row, &count) in out.each().zip(counts) {
        if count == 0 || reduce == Reduce::Mean {
            row.iter_mut()
                .for_each(|sum| *sum = if count == 0 { 0.0 } else { *sum / count as f32 });
        }
    }
    Ok(())
}
