//! Maps and copies.

use crate::hints::unroll;
use crate::micro::elementwise::{AddScaled, Map, Panel, copy_panel, copy_words};
use crate::micro::parts::{Axis, Line};
use crate::micro::{Core, dispatch, on_core};
use crate::plan::Machine;

use crate::spec::compact::{check_broadcasts, check_shape};
use crate::view::{Rows, RowsMut};
use crate::{Backend, Error};

/// The loops over the first operand, which must not be empty, and to which the others broadcast.
/// Without `BROADCASTS` all have one shape. Rows without gaps make one run.
#[inline(always)]
fn panel<const N: usize, const BROADCASTS: bool>(operands: [Rows<f32>; N]) -> Panel<f32, N> {
    let [rows, width] = operands[0].shape();
    let (run, rows) = (Axis { len: width, ..Axis::NEIGHBOURS }, Axis { len: rows, ..Axis::UNIT });
    let (mut panel, mut has_gaps) =
        (Panel { origins: [core::ptr::null_mut(); N], run, rows }, false);
    unroll!(for index in 0..N {
        let (Line { first, step }, [len, own_width]) =
            (operands[index].line(), operands[index].shape());
        let repeats_rows = BROADCASTS && len != rows.len;
        if BROADCASTS && own_width == 1 && (width > 1 || repeats_rows) {
            panel.run.strides[index] = 0;
        }
        (panel.origins[index], panel.rows.strides[index]) =
            (first, if repeats_rows { 0 } else { step });
        has_gaps |= panel.rows.strides[index] != panel.run.strides[index] * width as isize;
    });
    if !has_gaps {
        (panel.run.len, panel.rows.len) = (width * rows.len, 1);
    }
    panel
}

/// # Safety
/// - The first operand is a mutable one. The others are it, or apart from it.
/// - They have its shape, or with `BROADCASTS` broadcast to that.
#[inline(always)]
pub(super) unsafe fn map<const N: usize, const BROADCASTS: bool>(
    backend: Backend,
    function: impl Map<f32, N>,
    operands: [Rows<f32>; N],
) {
    if !operands[0].is_empty() {
        let panel = &panel::<N, BROADCASTS>(operands);
        let backend = Machine::of::<f32>(backend).for_width(panel.run.len).backend;
        // SAFETY: the panel stays within the operands, along runs that step by 1, or inputs by 0.
        on_core!(backend, |core| unsafe { core.map(function, panel) });
    }
}

#[inline(always)]
pub fn unary(
    backend: Backend,
    function: impl Map<f32, 2>,
    x: Option<Rows<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    let (out, x) = (out.as_rows(), x.unwrap_or(out.as_rows()));

    check_shape("out", x.shape(), out.shape())?;
    // SAFETY: the shapes are equal, and `out` is mutable.
    unsafe { map::<2, false>(backend, function, [out, x]) };
    Ok(())
}

#[inline(always)]
pub fn binary(
    backend: Backend,
    op: impl Map<f32, 3>,
    lhs: Option<Rows<f32>>,
    rhs: Option<Rows<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    let out = out.as_rows();
    let (lhs, rhs) = (lhs.unwrap_or(out), rhs.unwrap_or(out));
    check_broadcasts("lhs", out.shape(), lhs.shape())?;
    check_broadcasts("rhs", out.shape(), rhs.shape())?;
    // SAFETY: both broadcast to `out`, which is mutable.
    unsafe { map::<3, true>(backend, op, [out, lhs, rhs]) };
    Ok(())
}

#[inline(always)]
pub fn axpy(backend: Backend, alpha: f32, x: Rows<f32>, y: RowsMut<f32>) -> Result<(), Error> {
    check_shape("y", x.shape(), y.shape())?;
    if alpha != 0.0 {
        // SAFETY: the shapes are equal, and `y` is mutable.
        unsafe { map::<2, false>(backend, AddScaled(alpha), [y.as_rows(), x]) };
    }
    Ok(())
}

#[inline(always)]
pub fn copy(backend: Backend, x: Rows<f32>, out: RowsMut<f32>) -> Result<(), Error> {
    check_broadcasts("x", out.shape(), x.shape())?;
    if !out.as_rows().is_empty() {
        let Panel { origins: [to, from], run, rows } = panel::<2, true>([out.as_rows(), x]);
        // SAFETY: the loops stay within both, and `out` is mutable.
        unsafe { copy_rows(backend, (from, to), [&run, &rows]) };
    }
    Ok(())
}

/// # Safety
/// - The run is not empty. The first operand of the axes stays within writable rows at the second origin,
///   and the second within rows at the first, which do not overlap them.
#[inline(always)]
pub(super) unsafe fn copy_rows(
    backend: Backend,
    origins: (*const f32, *mut f32),
    axes: [&Axis<2>; 2],
) {
    // SAFETY: either loop stays within those rows.
    unsafe {
        if !copy_words(origins, axes) {
            dispatch!(backend, |simd| copy_panel(simd, origins, axes, |value| value));
        }
    }
}
