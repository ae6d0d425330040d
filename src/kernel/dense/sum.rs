//! Sums over axes, as products with a vector of ones.

use super::Line;
use super::gemv::Gemv;
use crate::kernel::arch::HAS_SIMD;
use crate::kernel::checked_by_ops;
use crate::kernel::lanes::Lanes;
use crate::view::{Axes, Walk};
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
    let (a, x) = (Line::new(x.origin(), row_step), Line::new(&one, 0));
    let job =
        Gemv { rows, columns, a, column_step: run.strides[0], x, y, alpha: one, beta: T::ZERO };
    // SAFETY: the kept axis and a run of the others make a matrix within `x`, and `out` has an
    // element for each of its rows.
    unsafe {
        if HAS_SIMD && others.is_single_run() {
            return job.run(backend);
        }
        job.by_regions(&mut |rows, tally| {
            for [start] in others.run_starts() {
                Gemv { a: a.shifted(start), ..job }.add_to(backend, rows, tally);
            }
        });
    }
}

/// `out` = the sums of `x` along `axis`.
pub fn sum_along<T: Lanes>(backend: Backend, x: &View<T>, axis: usize, out: &mut ViewMut<T>) {
    let Ok((len, column_step)) = x.layout().axis(axis) else { return };
    if out.is_empty() {
        return;
    }
    let ((lens, strides), one, mut others) = (x.layout().without_axis(axis), T::ONE, Walk::new());
    others.plan_any_order(
        out.shape(),
        &[Axes { lens: &lens, strides: &strides }, out.layout().axes()],
    );
    let (run, columns) = (others.run(), if x.is_empty() { 0 } else { len });
    for [x_start, out_start] in others.run_starts() {
        let a = Line::new(x.origin(), run.strides[0]).shifted(x_start);
        let y = Line::new(out.origin(), run.strides[1]).shifted(out_start);
        let job = Gemv {
            rows: run.len,
            columns,
            a,
            column_step,
            x: Line::new(&one, 0),
            y,
            alpha: one,
            beta: T::ZERO,
        };
        // SAFETY: a run of the other axes and the summed one make a matrix within `x`, and the same
        // run lies within `out`.
        unsafe { job.run(backend) };
    }
}
