//! Sums over edges in any order, without a graph.

use crate::micro::elementwise::{AddScaled, Panel};
use crate::micro::parts::*;
use crate::micro::{Core, on_core};
use crate::plan::Machine;
use crate::spec::Op;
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
    if rows == 0 || width == 0 {
        return Ok(());
    }
    let backend = Machine::of::<f32>(backend).for_width(width).backend;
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
        for (edge, (&src, &dst)) in src.iter().zip(dst).enumerate() {
            let (from, to) = (x.at(src as usize), out.at(dst as usize));
            match (weights.map(|all| all.as_ptr().add(edge)), loops) {
                (Some(weight), Some((scaled, _))) => (scaled.row)(to, from, weight, width),
                (None, Some((_, plain))) => (plain.row)(to, from, to, width),
                (Some(weight), None) => {
                    core.map(AddScaled(*weight), &Panel::row([to, from], width))
                }
                (None, None) => core.map(Op::Add, &Panel::row([to, from, to], width)),
            }
        }
    });
    Ok(())
}
