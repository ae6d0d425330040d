//! Strided, broadcasting copies of any `Copy` type.

use crate::kernel::arch::{HAS_SIMD, Isa, dispatch};
use crate::kernel::checked_by_ops;
use crate::view::Walk;
use crate::{Backend, View, ViewMut};

/// `out = convert(from)`, with `from` broadcast. The element types are arbitrary, so the loops are
/// plain ones that the compiler vectorises.
pub fn copy<A: Copy, B: Copy>(
    backend: Backend,
    from: &View<A>,
    out: &mut ViewMut<B>,
    convert: impl Fn(A) -> B + Copy,
) {
    if out.is_empty() || !checked_by_ops(!from.is_empty()) {
        return;
    }
    let mut walk = Walk::new();
    walk.plan_any_order(out.shape(), &[out.layout().axes(), from.layout().axes()]);
    let (from, out, walk) = (from.origin(), out.origin(), &walk);
    dispatch!(backend, |simd| simd.enter(
        #[inline(always)]
        move || {
            let (run, rows) = (*walk.run(), *walk.rows());
            for starts in walk.panel_starts() {
                for row in 0..rows.len as isize {
                    let [to, at] = rows.advance(starts, row);
                    // SAFETY: the walk stays within both views, which cannot overlap.
                    unsafe {
                        copy_run(from.offset(at), out.offset(to), run.len, run.strides, convert)
                    };
                }
            }
        }
    ));
}

pub fn copy_same<T: Copy>(backend: Backend, from: &View<T>, out: &mut ViewMut<T>) {
    copy(backend, from, out, |value| value);
}

/// # Safety
/// `out` and `from` must each start `len` elements that are their `steps` apart.
#[inline(always)]
unsafe fn copy_run<A: Copy, B: Copy>(
    from: *const A,
    out: *mut B,
    len: usize,
    steps: [isize; 2],
    convert: impl Fn(A) -> B,
) {
    // SAFETY: the caller's contract.
    unsafe {
        match steps {
            [1, 0] if HAS_SIMD => core::slice::from_raw_parts_mut(out, len).fill(convert(*from)),
            [1, 1] if HAS_SIMD => {
                let from = core::slice::from_raw_parts(from, len);
                for (slot, &value) in core::slice::from_raw_parts_mut(out, len).iter_mut().zip(from)
                {
                    *slot = convert(value);
                }
            }
            _ => {
                for at in 0..len as isize {
                    *out.offset(at * steps[0]) = convert(*from.offset(at * steps[1]));
                }
            }
        }
    }
}
