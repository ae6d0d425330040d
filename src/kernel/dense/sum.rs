//! Sums over axes, as products with a vector of ones.

use super::Line;
use super::gemv::Gemv;
use crate::kernel::checked_by_ops;
use crate::kernel::lanes::Lanes;
use crate::view::Walk;
use crate::{Backend, View, ViewMut};

/// `out[i]` = the sum of all of `x` at index `i` of axis `kept`.
pub fn sum_except<T: Lanes>(backend: Backend, x: &View<T>, kept: usize, out: &mut ViewMut<T>) {
    let Ok((rows, row_step)) = x.layout().axis(kept) else { return };
    let (out_len, out_step) = out.layout().axis(0).unwrap_or((1, 0));
    if out.is_empty() || !checked_by_ops(out_len == rows) {
        return;
    }
    let (one, mut others) = (T::ONE, Walk::new());
    if !x.is_empty() {
        others.plan_across(kept, &[x.layout().axes()]);
        others.follow_memory();
    }
    let (run, y) = (others.run(), Line::new(out.origin(), out_step));
    let columns = if x.is_empty() { 0 } else { run.len };
    let mut beta = T::ZERO;
    for [start] in others.run_starts() {
        let a = Line::new(x.origin(), row_step).shifted(start);
        let job = Gemv {
            rows,
            columns,
            a,
            column_step: run.strides[0],
            x: Line::new(&one, 0),
            y,
            alpha: one,
            beta,
        };
        // SAFETY: the kept axis and a run of the others make a matrix within `x`, and `out` has an
        // element for each of its rows.
        unsafe { job.run(backend) };
        beta = one;
    }
}
