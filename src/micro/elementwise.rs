//! Element-wise functions, and the loops that map or copy over operands that broadcast.

#![allow(clippy::needless_range_loop, reason = "the index names an operand in several arrays")]

use core::slice::{from_raw_parts, from_raw_parts_mut};

use super::parts::*;
use crate::spec::Op;
use crate::target::HAS_SIMD;

/// A function of `N` operands, of which the first `OUTPUTS` are written.
pub trait Map<T: Lanes, const N: usize>: Copy {
    const OUTPUTS: usize = 1;
    /// Whether the outputs arrive holding their old values, rather than zeros.
    const UPDATES: bool = false;

    /// Whether it has a multiply-add, whose result tells SIMD from scalar code.
    fn fuses(self) -> bool {
        false
    }

    fn apply<S: Isa>(self, simd: S, operands: &mut [Vector<T, S>; N]);
}

/// # Safety
/// - The walk stays within the views at `origins`, of which the outputs are writable.
/// - With SIMD, outputs step by 1 along the run, and inputs by 1 or 0.
#[inline(always)]
pub unsafe fn map_walk<T: Lanes, S: Isa, M: Map<T, N>, const N: usize>(
    simd: S,
    map: M,
    origins: [*mut T; N],
    walk: &Walk<N>,
) {
    debug_assert!(S::IS_SCALAR || walk.run().suits_lanes(M::OUTPUTS));
    // SAFETY: the whole registers end before the run does, and `tail` covers the rest.
    enter!(simd, unsafe {
        let (run, rows, lanes) = (*walk.run(), *walk.rows(), Vector::<T, S>::LANES);
        let (whole, left) = (run.len / lanes, run.len % lanes);
        let tail = Vector::<T, S>::prefix(simd, left);
        // A broadcast operand is read again and again from here, so one loop serves them all.
        let mut repeated = [Vector::<T, S>::zero(simd); N];
        for starts in walk.panel_starts() {
            for row in 0..rows.len as isize {
                let (offsets, mut at) = (rows.advance(starts, row), origins);
                for operand in 0..N {
                    at[operand] = at[operand].offset(offsets[operand]);
                    if lanes > 1 && operand >= M::OUTPUTS && run.strides[operand] == 0 {
                        repeated[operand] = Vector::splat(simd, *at[operand]);
                        at[operand] = repeated[operand].lanes().as_ptr().cast_mut();
                    }
                }
                for _ in 0..whole {
                    map_register(simd, map, at, None);
                    for operand in 0..N {
                        at[operand] =
                            at[operand].wrapping_offset(run.strides[operand] * lanes as isize);
                    }
                }
                if left > 0 {
                    map_register(simd, map, at, Some(tail));
                }
            }
        }
    });
}

/// # Safety
/// - Each address starts a register of its operand, or the lanes of `prefix`.
/// - Those of the outputs are writable.
#[inline(always)]
unsafe fn map_register<T: Lanes, S: Isa, M: Map<T, N>, const N: usize>(
    simd: S,
    map: M,
    at: [*mut T; N],
    prefix: Option<S::Prefix>,
) {
    let mut values = [Vector::zero(simd); N];
    // SAFETY: each access covers just those lanes.
    unsafe {
        for operand in if M::UPDATES { 0 } else { M::OUTPUTS }..N {
            values[operand] = Vector::load(simd, prefix, at[operand]);
        }
        map.apply(simd, &mut values);
        for operand in 0..M::OUTPUTS {
            values[operand].store(prefix, at[operand]);
        }
    }
}

impl<T: Lanes> Map<T, 3> for Op {
    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [out, lhs, rhs]: &mut [Vector<T, S>; 3]) {
        *out = AnyOp::apply(self, *lhs, *rhs);
    }
}

/// `y += alpha · x`, unfused.
#[derive(Clone, Copy)]
pub struct AddScaled<T>(pub T);

impl<T: Lanes> Map<T, 2> for AddScaled<T> {
    const UPDATES: bool = true;

    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [y, x]: &mut [Vector<T, S>; 2]) {
        *y = *y + x.all(self.0) * *x;
    }
}

#[derive(Clone, Copy)]
pub struct InverseSqrt;

impl<T: Lanes> Map<T, 1> for InverseSqrt {
    const UPDATES: bool = true;

    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [x]: &mut [Vector<T, S>; 1]) {
        *x = x.all(T::ONE) / x.sqrt();
    }
}

/// `out = convert(from)`. The element types are arbitrary, so the loops are plain ones that the
/// compiler vectorises.
///
/// # Safety
/// - The walk's first operand stays within a writable view at `out`, and its second within one at
///   `from`.
/// - The two views do not overlap.
#[inline(always)]
pub unsafe fn copy_walk<A: Copy, B: Copy>(
    simd: impl Isa,
    (from, out): (*const A, *mut B),
    walk: &Walk<2>,
    convert: impl Fn(A) -> B,
) {
    // SAFETY: each run of the walk lies within both views.
    enter!(simd, unsafe {
        let (Axis { len, strides }, rows) = (*walk.run(), *walk.rows());
        for starts in walk.panel_starts() {
            for row in 0..rows.len as isize {
                let [to, at] = rows.advance(starts, row);
                let (from, out) = (from.offset(at), out.offset(to));
                match strides {
                    [1, 0] if HAS_SIMD => from_raw_parts_mut(out, len).fill(convert(*from)),
                    [1, 1] if HAS_SIMD => {
                        let pairs =
                            from_raw_parts_mut(out, len).iter_mut().zip(from_raw_parts(from, len));
                        pairs.for_each(|(slot, &value)| *slot = convert(value));
                    }
                    _ => {
                        for at in 0..len as isize {
                            *out.offset(at * strides[0]) = convert(*from.offset(at * strides[1]));
                        }
                    }
                }
            }
        }
    });
}
