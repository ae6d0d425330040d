//! Sums over edges in any order, without a graph.

use crate::micro::elementwise::{AddScaled, Panel, map_scattered};
use crate::micro::parts::{Axis, Pairing};
use crate::micro::{Core, on_core};
use crate::plan::Machine;
use crate::spec::Op;
use crate::spec::compact::check_edge_list;
use crate::target::HAS_SIMD;
use crate::view::{Rows, RowsMut};
use crate::{Backend, Error};

#[inline(always)]
pub fn sum_edges(
    backend: Backend,
    [src, dst]: [&[u32]; 2],
    weights: Option<Rows<f32>>,
    own: f32,
    x: Rows<f32>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    let each = check_edge_list(
        [src, dst],
        weights.map(|all| all.shape()),
        x.shape(),
        own != 0.0,
        out.shape(),
    )?;
    let ([rows, width], x, out) = (out.shape(), x.line(), out.as_rows().line());
    if rows == 0 || width == 0 {
        return Ok(());
    }
    let backend = Machine::of::<f32>(backend).for_width(each).backend;
    let scaled = &Panel {
        origins: [out.first, x.first, (&raw const own).cast_mut()],
        run: Axis { len: width, strides: [1, 1, 0] },
        rows: Axis { len: rows, strides: [out.step, x.step, 0] },
    };
    // SAFETY: `out` is mutable, each index is one of the rows, and with `own` both have the same.
    on_core!(backend, |core| unsafe {
        if own == 0.0 {
            (0..rows).for_each(|row| out.at(row).write_bytes(0, width));
        } else {
            core.map(Op::Mul, scaled);
        }
        let loops = core.pair_loop(Pairing::AddScaled).zip(core.pair_loop(Pairing::Each(Op::Add)));
        let (mut weights, mut column) = (weights.map(|all| all.line()), 0);
        while column < width {
            let (x, out) = (x.shifted(column as isize), out.shifted(column as isize));
            let ends = src.iter().zip(dst).enumerate().map(|(edge, (&src, &dst))| {
                (weights.map(|all| all.at(edge)), [out.at(dst as usize), x.at(src as usize)])
            });
            if HAS_SIMD {
                let rows =
                    ends.map(|(weight, rows)| (AddScaled(weight.map_or(1.0, |at| *at)), rows));
                map_scattered(core.isa(), each, rows);
            } else {
                for (weight, [to, from]) in ends {
                    match (weight, loops) {
                        (Some(weight), Some((scaled, _))) => (scaled.row)(to, from, weight, each),
                        (None, Some((_, plain))) => (plain.row)(to, from, to, each),
                        (Some(weight), None) => {
                            core.map(AddScaled(*weight), &Panel::row([to, from], each))
                        }
                        (None, None) => core.map(Op::Add, &Panel::row([to, from, to], each)),
                    }
                }
            }
            (weights, column) = (weights.map(|all| all.shifted(1)), column + each);
        }
    });
    Ok(())
}
