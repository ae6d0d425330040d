//! Element-wise functions, and the loops that map or copy over operands that broadcast.

#![allow(clippy::needless_range_loop, reason = "the index names an operand in several arrays")]

use core::slice::{from_raw_parts, from_raw_parts_mut};

use super::parts::*;
use crate::spec::Op;
use crate::target::{HAS_ROOM, HAS_SIMD};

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

    /// What it is, if it is plain arithmetic, for which a core may have loops.
    #[allow(dead_code, reason = "only some targets have such a core")]
    #[inline(always)]
    fn pairing(self) -> Option<Pairing<T>> {
        None
    }

    /// Maps a run without lanes. A function of several kinds gives each its own loop.
    ///
    /// # Safety
    /// - As for [`map_run`].
    #[inline(always)]
    unsafe fn one_by_one(self, at: [*mut T; N], run: &Axis<N>) {
        // SAFETY: the two contracts are one.
        unsafe { map_run::<T, Self, N, 1>(self, at, run) }
    }
}

#[allow(dead_code, reason = "as for `Map::pairing`")]
#[derive(Clone, Copy)]
pub enum Pairing<T> {
    Of(Op),
    AddScaled(T),
}

/// Rows of runs. It is *valid* if they lie within the operands, of which the outputs are writable.
#[derive(Clone, Copy)]
pub struct Panel<T, const N: usize> {
    pub origins: [*mut T; N],
    pub run: Axis<N>,
    pub rows: Axis<N>,
}

impl<T, const N: usize> Panel<T, N> {
    /// Calls `visit` with the start of each run.
    #[inline(always)]
    pub fn each_row(&self, mut visit: impl FnMut([*mut T; N])) {
        let mut at = self.origins;
        for _ in 0..self.rows.len {
            visit(at);
            self.rows.step(&mut at, 1);
        }
    }
}

/// # Safety
/// - The panel is valid.
/// - With SIMD, outputs step by 1 along the run, and inputs by 1 or 0.
#[inline(always)]
pub unsafe fn map_panel<T: Lanes, S: Isa, M: Map<T, N>, const N: usize>(
    simd: S,
    map: M,
    panel: &Panel<T, N>,
) {
    debug_assert!(S::IS_SCALAR || panel.run.suits_lanes(M::OUTPUTS));
    if const { S::IS_SCALAR && !HAS_ROOM } {
        // SAFETY: each row starts a run of the panel.
        return panel.each_row(|at| unsafe { map.one_by_one(at, &panel.run) });
    }
    // SAFETY: the whole registers end before the run does, and `tail` covers the rest.
    enter!(simd, unsafe {
        let (Panel { mut origins, run, rows }, lanes) = (*panel, Vector::<T, S>::LANES);
        let (whole, left) = (run.len / lanes, run.len % lanes);
        let tail = Vector::<T, S>::prefix(simd, left);
        // A broadcast operand is read again and again from here, so one loop serves them all.
        let mut repeated = [Vector::<T, S>::zero(simd); N];
        for _ in 0..rows.len {
            let mut at = origins;
            for operand in M::OUTPUTS..N {
                if lanes > 1 && run.strides[operand] == 0 {
                    repeated[operand] = Vector::splat(simd, *at[operand]);
                    at[operand] = repeated[operand].lanes().as_ptr().cast_mut();
                }
            }
            for _ in 0..whole {
                map_register(simd, map, at, None);
                run.step(&mut at, lanes as isize);
            }
            if left > 0 {
                map_register(simd, map, at, Some(tail));
            }
            rows.step(&mut origins, 1);
        }
    });
}

/// Maps one element at a time. Where all are neighbours, a trip takes a `BURST` of them, whose loads
/// come first: a Cortex-M overlaps those that follow each other.
///
/// # Safety
/// - Each address starts the run in its operand, and those of the outputs are writable.
#[inline(always)]
pub unsafe fn map_run<T: Lanes, M: Map<T, N>, const N: usize, const BURST: usize>(
    map: M,
    mut at: [*mut T; N],
    run: &Axis<N>,
) {
    let (simd, run, unit) = (pulp::Scalar, *run, Axis { len: 0, strides: [1; N] });
    let mut left = run.len;
    // SAFETY: `left` counts the elements from `at` on.
    unsafe {
        while BURST > 1 && left >= BURST && run.is_unit() {
            let mut values = [[Vector::zero(simd); N]; BURST];
            unroll!(for index in 0..BURST {
                values[index] = load_operands::<T, _, M, N>(simd, at, index, None);
            });
            unroll!(for index in 0..BURST {
                map.apply(simd, &mut values[index]);
            });
            unroll!(for index in 0..BURST {
                store_outputs::<T, _, M, N>(&values[index], at, index, None);
            });
            unit.step(&mut at, BURST as isize);
            left -= BURST;
        }
        for _ in 0..left {
            map_register(simd, map, at, None);
            run.step(&mut at, 1);
        }
    }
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
    // SAFETY: both ask the same.
    unsafe {
        let mut values = load_operands::<T, S, M, N>(simd, at, 0, prefix);
        map.apply(simd, &mut values);
        store_outputs::<T, S, M, N>(&values, at, 0, prefix);
    }
}

/// # Safety
/// - As for [`map_register`], `offset` elements on.
#[inline(always)]
unsafe fn load_operands<T: Lanes, S: Isa, M: Map<T, N>, const N: usize>(
    simd: S,
    at: [*mut T; N],
    offset: usize,
    prefix: Option<S::Prefix>,
) -> [Vector<T, S>; N] {
    let mut values = [Vector::zero(simd); N];
    unroll!(for operand in 0..N {
        if M::UPDATES || operand >= M::OUTPUTS {
            // SAFETY: the load covers just those lanes.
            values[operand] = unsafe { Vector::load(simd, prefix, at[operand].add(offset)) };
        }
    });
    values
}

/// # Safety
/// - As for [`load_operands`].
#[inline(always)]
unsafe fn store_outputs<T: Lanes, S: Isa, M: Map<T, N>, const N: usize>(
    values: &[Vector<T, S>; N],
    at: [*mut T; N],
    offset: usize,
    prefix: Option<S::Prefix>,
) {
    unroll!(for operand in 0..N {
        if operand < M::OUTPUTS {
            // SAFETY: the store covers just those lanes.
            unsafe { values[operand].store(prefix, at[operand].add(offset)) };
        }
    });
}

impl<T: Lanes> Map<T, 3> for Op {
    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [out, lhs, rhs]: &mut [Vector<T, S>; 3]) {
        *out = AnyOp::apply(self, *lhs, *rhs);
    }

    #[inline(always)]
    fn pairing(self) -> Option<Pairing<T>> {
        Some(Pairing::Of(self))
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

    #[inline(always)]
    fn pairing(self) -> Option<Pairing<T>> {
        Some(Pairing::AddScaled(self.0))
    }
}

/// A running maximum, or with a sign of −0 a running minimum.
#[derive(Clone, Copy)]
pub struct KeepExtreme<T>(pub T);

impl<T: Lanes> Map<T, 2> for KeepExtreme<T> {
    const UPDATES: bool = true;

    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [best, x]: &mut [Vector<T, S>; 2]) {
        let sign = x.all(self.0);
        *best = (*best ^ sign).max_then(*x ^ sign) ^ sign;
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
/// - The first operand of `rows` of `run` stays within a writable view at `out`, and the second within
///   one at `from`.
/// - The two views do not overlap.
#[inline(always)]
pub unsafe fn copy_panel<A: Copy, B: Copy>(
    simd: impl Isa,
    (mut from, mut out): (*const A, *mut B),
    [run, rows]: [&Axis<2>; 2],
    convert: impl Fn(A) -> B,
) {
    // SAFETY: each run lies within both views.
    enter!(simd, unsafe {
        let (Axis { len, strides }, rows) = (*run, *rows);
        for _ in 0..rows.len {
            match strides {
                [1, 0] if HAS_SIMD => from_raw_parts_mut(out, len).fill(convert(*from)),
                [1, 1] if HAS_SIMD => {
                    let pairs =
                        from_raw_parts_mut(out, len).iter_mut().zip(from_raw_parts(from, len));
                    pairs.for_each(|(slot, &value)| *slot = convert(value));
                }
                _ => {
                    copy_run(Line::new(from, strides[1]), Line::new(out, strides[0]), len, &convert)
                }
            }
            (out, from) =
                (out.wrapping_offset(rows.strides[0]), from.wrapping_offset(rows.strides[1]));
        }
    });
}

/// # Safety
/// - Both lines have `len` elements, and those of `out` are writable and none of the others.
#[inline(always)]
pub unsafe fn copy_run<A: Copy, B: Copy>(
    mut from: Line<A>,
    mut out: Line<B>,
    mut len: usize,
    convert: &impl Fn(A) -> B,
) {
    const BURST: usize = 8;
    // SAFETY: `len` counts the elements that are left in both lines.
    unsafe {
        if !HAS_SIMD && out.step == 1 && from.step == 0 && len > 0 {
            let value = convert(*from.first);
            while len >= BURST {
                unroll!(for index in 0..BURST {
                    *out.first.add(index) = value;
                });
                (out.first, len) = (out.first.add(BURST), len - BURST);
            }
        } else if !HAS_SIMD && out.step == 1 && from.step == 1 {
            while len >= BURST {
                let mut values = [*from.first; BURST];
                unroll!(for index in 0..BURST {
                    values[index] = *from.first.add(index);
                });
                unroll!(for index in 0..BURST {
                    *out.first.add(index) = convert(values[index]);
                });
                (from.first, out.first, len) =
                    (from.first.add(BURST), out.first.add(BURST), len - BURST);
            }
        }
        for _ in 0..len {
            *out.first = convert(*from.first);
            (from, out) = (from.skip(1), out.skip(1));
        }
    }
}
