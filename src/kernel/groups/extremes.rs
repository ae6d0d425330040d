//! The least or greatest element along an axis, or its index.

use super::{Group, Members, Pass, for_each_group};
use crate::kernel::arch::Isa;
use crate::kernel::checked_by_ops;
use crate::kernel::indices::Indices;
use crate::kernel::lanes::Lanes;
use crate::kernel::vector::Vector;
use crate::view::{Axes, Layout, Walk};
use crate::{Backend, View, ViewMut};

/// Its operands are the input and the result. The result is `values`, or if that is null `indices`.
#[derive(Clone, Copy)]
struct Winners<T> {
    x: *mut T,
    /// −0 turns the greatest into the least.
    sign: T,
    values: *mut T,
    indices: *mut u32,
}

impl<T: Lanes> Pass<T, 2> for Winners<T> {
    #[inline(always)]
    unsafe fn apply<S: Isa, const ALONG: bool>(self, group: &Group<T, S, 2, ALONG>) {
        let (origins, sign) = ([self.x; 2], Vector::splat(group.simd, self.sign));
        let (mut best, mut winners) = (sign.all(-T::INFINITY), sign.all(T::carrying(0)));
        // SAFETY: the caller's contract. A result has an element for each group.
        unsafe {
            if ALONG {
                let max = group.max(origins, 0, sign);
                for register in group.registers() {
                    let values = group.padded(
                        register,
                        group.load(origins, 0, register) ^ sign,
                        -T::INFINITY,
                    );
                    if max.beats(values).to_bits().count_ones() < Vector::<T, S>::LANES as u32 {
                        let (value, lane) = values.first_max();
                        let index = register * Vector::<T, S>::LANES + lane;
                        (best, winners) = (sign.all(value), sign.all(T::carrying(index as u32)));
                        break;
                    }
                }
            } else {
                for register in group.registers() {
                    let values = group.load(origins, 0, register) ^ sign;
                    winners =
                        values.beats(best).select(sign.all(T::carrying(register as u32)), winners);
                    best = best.max_then(values);
                }
            }
            let count = if ALONG { 1 } else { group.lanes };
            if self.values.is_null() {
                winners.store_ids(count, self.indices.offset(group.starts[1]));
            } else {
                let prefix = Vector::<T, S>::prefix(group.simd, count);
                (best ^ sign).store_prefix(prefix, self.values.offset(group.starts[1]));
            }
        }
    }
}

/// `x` must not be empty, unless `out` is.
pub fn extremes<T: Lanes>(
    backend: Backend,
    x: &View<T>,
    axis: usize,
    is_min: bool,
    out: &mut ViewMut<T>,
) {
    let sign = if is_min { -T::ZERO } else { T::ZERO };
    let pass = Winners {
        x: x.origin().cast_mut(),
        sign,
        values: out.origin(),
        indices: core::ptr::null_mut(),
    };
    // SAFETY: the pass points at these views.
    unsafe { run(backend, pass, x.layout(), axis, out.layout()) }
}

/// As [`extremes`].
pub fn argmax<T: Lanes>(backend: Backend, x: &View<T>, axis: usize, out: &mut ViewMut<u32>) {
    let pass = Winners {
        x: x.origin().cast_mut(),
        sign: T::ZERO,
        values: core::ptr::null_mut(),
        indices: out.origin(),
    };
    // SAFETY: the pass points at these views.
    unsafe { run(backend, pass, x.layout(), axis, out.layout()) }
}

/// # Safety
/// `x` and `out` must be the layouts of the pass's operands.
#[inline(never)]
unsafe fn run<T: Lanes>(backend: Backend, pass: Winners<T>, x: &Layout, axis: usize, out: &Layout) {
    let Ok((len, step)) = x.axis(axis) else { return };
    if out.is_empty() || !checked_by_ops(!x.is_empty()) {
        return;
    }
    let ((lens, strides), mut others) = (x.without_axis(axis), Walk::new());
    others.plan_any_order(out.shape(), &[Axes { lens: &lens, strides: &strides }, out.axes()]);
    let members = Members {
        indptr: &[],
        len,
        indices: Indices::POSITIONS,
        steps: [step, 0],
        adjoin: step == 1,
    };
    // SAFETY: the members are one axis of `x`, and the walk covers its others and `out`.
    unsafe { for_each_group(backend, pass, &members, &others) }
}
