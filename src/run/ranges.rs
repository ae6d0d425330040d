//! One axis needs no plan.

use crate::micro::dispatch;
use crate::micro::ranges::tabulate_line;
use crate::plan::Misfit;
use crate::{Backend, ViewMut};

/// `out[i] = value(i)`.
#[inline(always)]
pub fn tabulate<T: Copy>(
    backend: Backend,
    out: &mut ViewMut<T>,
    value: impl Fn(u32) -> T + Copy,
) -> Result<(), Misfit> {
    let &[len] = out.shape() else { return Err(Misfit) };
    // SAFETY: the line is the one axis of a mutable view.
    dispatch!(backend, |simd| unsafe { tabulate_line(simd, out.rows(), len as u32, value) });
    Ok(())
}
