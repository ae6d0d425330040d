//! The loops that map a function over operands that broadcast.

#![allow(clippy::needless_range_loop, reason = "the index names an operand in several arrays")]

use crate::Activation;
use crate::hints::unroll;
use crate::micro::parts::{Axis, Isa, Lanes, Line, Matrix, Vector, enter, stay_rolled};
use crate::spec::Op;
use crate::target::HAS_ROOM;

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

    /// What it is, if a core may have a loop for it.
    #[allow(dead_code, reason = "only some targets have such a core")]
    #[inline(always)]
    fn formula(self) -> Option<Formula<T>> {
        None
    }

    /// Calls `run` with itself. A cheap function of several kinds does so in a branch for each, which
    /// takes the choice out of the loop.
    #[inline(always)]
    fn by_kind(self, run: impl Fn(Self)) {
        run(self);
    }

    /// Maps a run without lanes. A function of several kinds gives each its own loop.
    ///
    /// # Safety
    /// - Each address starts the run in its operand, and those of the outputs are writable.
    #[inline(always)]
    unsafe fn one_by_one(self, at: [*mut T; N], run: &Axis<N>) {
        // SAFETY: each address starts the run.
        unsafe { map_run(self, at, run) }
    }
}

#[allow(dead_code, reason = "as for `Map::formula`")]
#[derive(Clone, Copy)]
pub enum Formula<T> {
    Arithmetic(Op),
    Activate(Activation<T>),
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
    /// One run of `len` neighbours.
    #[inline(always)]
    pub fn row(origins: [*mut T; N], len: usize) -> Self {
        Self { origins, run: Axis { len, ..Axis::NEIGHBOURS }, rows: Axis::UNIT }
    }

    /// Where each run of one operand starts.
    #[allow(dead_code, reason = "as for `Map::formula`")]
    #[inline(always)]
    pub fn starts(&self, operand: usize) -> Line<T> {
        Line::new(self.origins[operand], self.rows.strides[operand])
    }

    #[inline(always)]
    pub fn matrix(&self, operand: usize) -> Matrix<T> {
        let steps = [self.rows.strides[operand], self.run.strides[operand]];
        Matrix { first: self.origins[operand], steps }
    }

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
    // SAFETY: the panel is valid, and its steps suit the lanes.
    unsafe {
        enter!(
            simd,
            map.by_kind(
                #[inline(always)]
                |map| map_rows(simd, map, panel)
            )
        );
    }
}

/// # Safety
/// - The panel is valid.
/// - With SIMD, outputs step by 1 along the run, and inputs by 1 or 0.
#[inline(always)]
unsafe fn map_rows<T: Lanes, S: Isa, M: Map<T, N>, const N: usize>(
    simd: S,
    map: M,
    panel: &Panel<T, N>,
) {
    let (Panel { mut origins, run, rows }, lanes) = (*panel, Vector::<T, S>::LANES);
    let (whole, left) = (run.len / lanes, run.len % lanes);
    let tail = Vector::<T, S>::prefix(simd, left);
    // A broadcast operand is read again and again from here, so one loop serves them all.
    let mut repeated = [Vector::<T, S>::zero(simd); N];
    for _ in 0..rows.len {
        let mut at = origins;
        // SAFETY: the whole registers end before the run does, and `tail` covers the rest.
        unsafe {
            for operand in M::OUTPUTS..N {
                if lanes > 1 && run.strides[operand] == 0 {
                    repeated[operand] = Vector::splat(simd, *at[operand]);
                    at[operand] = repeated[operand].lanes().as_ptr().cast_mut();
                }
            }
            for _ in 0..whole {
                map_register(simd, map, at, None);
                run.step(&mut at, lanes as isize);
                stay_rolled::<S>();
            }
            if left > 0 {
                map_register(simd, map, at, Some(tail));
            }
        }
        rows.step(&mut origins, 1);
    }
}

/// Maps rows that lie anywhere, in turn, each with its own function. One call serves a list of edges.
///
/// # Safety
/// - Each address starts `width` neighbours, and those of the outputs are writable.
#[inline(always)]
pub unsafe fn map_scattered<T: Lanes, S: Isa, M: Map<T, N>, const N: usize>(
    simd: S,
    width: usize,
    rows: impl Iterator<Item = (M, [*mut T; N])>,
) {
    // SAFETY: the whole registers end before a row does, and `tail` covers the rest.
    enter!(simd, unsafe {
        let lanes = Vector::<T, S>::LANES;
        let (left, tail) = (width % lanes, Vector::<T, S>::prefix(simd, width % lanes));
        for (map, mut at) in rows {
            for _ in 0..width / lanes {
                map_register(simd, map, at, None);
                Axis::NEIGHBOURS.step(&mut at, lanes as isize);
            }
            if left > 0 {
                map_register(simd, map, at, Some(tail));
            }
        }
    });
}

/// # Safety
/// - Each address starts the run in its operand, and those of the outputs are writable.
#[inline(always)]
pub unsafe fn map_run<T: Lanes, M: Map<T, N>, const N: usize>(
    map: M,
    mut at: [*mut T; N],
    run: &Axis<N>,
) {
    let run = *run;
    for _ in 0..run.len {
        // SAFETY: the addresses are those of the next element.
        unsafe { map_register(pulp::Scalar, map, at, None) };
        run.step(&mut at, 1);
    }
}

/// Maps neighbours a `BURST` at a time, and returns what is left of the run. Their loads come first,
/// as a Cortex-M overlaps loads that follow each other.
///
/// # Safety
/// - Each address starts the run in its operand, and those of the outputs are writable.
#[inline(always)]
pub unsafe fn map_bursts<T: Lanes, M: Map<T, N>, const N: usize, const BURST: usize>(
    map: M,
    mut at: [*mut T; N],
    run: &Axis<N>,
) -> ([*mut T; N], Axis<N>) {
    let (simd, bursts) = (pulp::Scalar, if run.is_unit() { run.len / BURST } else { 0 });
    for _ in 0..bursts {
        let mut values = [[Vector::zero(simd); N]; BURST];
        // SAFETY: a burst of neighbours is left.
        unsafe {
            unroll!(for index in 0..BURST {
                values[index] = load_operands::<T, _, M, N>(simd, at, index, None);
            });
            unroll!(for index in 0..BURST {
                map.apply(simd, &mut values[index]);
            });
            unroll!(for index in 0..BURST {
                store_outputs::<T, _, M, N>(&values[index], at, index, None);
            });
        }
        Axis::NEIGHBOURS.step(&mut at, BURST as isize);
    }
    (at, Axis { len: run.len - bursts * BURST, ..*run })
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
    // SAFETY: each address starts those lanes, and only the outputs are written.
    unsafe {
        let mut values = load_operands::<T, S, M, N>(simd, at, 0, prefix);
        map.apply(simd, &mut values);
        store_outputs::<T, S, M, N>(&values, at, 0, prefix);
    }
}

/// # Safety
/// - `offset` elements on, each address starts a register of its operand, or the lanes of `prefix`.
/// - Those of the outputs are writable.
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
/// - `offset` elements on, each address starts a register of its operand, or the lanes of `prefix`.
/// - Those of the outputs are writable.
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
