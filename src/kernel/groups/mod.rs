//! Kernels that go over a group of elements more than once: a lane along an axis, or the edges
//! into a node.

mod extremes;
mod softmax;

use core::marker::PhantomData;
use core::ops::Range;

pub use extremes::{argmax, extremes};
pub use softmax::{cross_entropy, softmax, softmax_backward};

use super::arch::{Isa, dispatch};
use super::indices::Indices;
use super::lanes::Lanes;
use super::long_sum::LongSum;
use super::vector::Vector;
use crate::view::Walk;
use crate::{Backend, Graph};

/// What makes a group.
#[derive(Clone, Copy)]
pub enum Over<'a> {
    Axis(usize),
    /// The rows of axis 0 whose edges enter one node of a whole graph.
    InEdges(&'a Graph<'a>),
}

/// The members of every group of `N` operands.
#[derive(Clone, Copy)]
struct Members<'a, const N: usize> {
    /// Where each group's positions start. If it is empty, there is one group of all.
    indptr: &'a [u32],
    len: usize,
    indices: Indices,
    /// From one index to the next.
    steps: [isize; N],
    /// Whether, in the operands that have an element per member, those of a group adjoin.
    adjoin: bool,
}

/// Something to do with each group.
trait Pass<T: Lanes, const N: usize>: Copy {
    /// # Safety
    /// The group must have members, and its offsets lie within the pass's operands.
    unsafe fn apply<S: Isa, const ALONG: bool>(self, group: &Group<T, S, N, ALONG>);
}

/// With `ALONG`, one group whose members fill the lanes. Otherwise a group in each lane, with one
/// register per member.
struct Group<T, S: Isa, const N: usize, const ALONG: bool> {
    simd: S,
    starts: [isize; N],
    steps: [isize; N],
    indices: Indices,
    positions: Range<usize>,
    /// How many lanes are in use: in the last register, or without `ALONG` in each.
    lanes: usize,
    element: PhantomData<T>,
}

impl<T: Lanes, S: Isa, const N: usize, const ALONG: bool> Group<T, S, N, ALONG> {
    const LANES: usize = Vector::<T, S>::LANES;

    /// `positions` must not be empty. `groups` lie side by side from `starts` on.
    #[inline(always)]
    fn new(
        simd: S,
        members: &Members<N>,
        starts: [isize; N],
        positions: Range<usize>,
        groups: usize,
    ) -> Self {
        let lanes = if ALONG {
            (positions.end - positions.start - 1) % Self::LANES + 1
        } else {
            groups.min(Self::LANES)
        };
        Self {
            simd,
            starts,
            steps: members.steps,
            indices: members.indices,
            positions,
            lanes,
            element: PhantomData,
        }
    }

    #[inline(always)]
    fn registers(&self) -> Range<usize> {
        0..(self.positions.end - self.positions.start).div_ceil(if ALONG { Self::LANES } else { 1 })
    }

    /// Where a register starts in an operand, and which lanes it has if not all.
    ///
    /// # Safety
    /// `register` must be among [`registers`](Self::registers).
    #[inline(always)]
    unsafe fn place(&self, operand: usize, register: usize) -> (isize, Option<S::Prefix>) {
        let prefix = Vector::<T, S>::prefix(self.simd, self.lanes);
        if ALONG {
            let position = self.positions.start + register * Self::LANES;
            (
                self.starts[operand] + position as isize,
                (register + 1 == self.registers().end).then_some(prefix),
            )
        } else {
            // SAFETY: the caller's contract.
            let index = unsafe { self.indices.at(self.positions.start + register) };
            (self.starts[operand] + index as isize * self.steps[operand], Some(prefix))
        }
    }

    /// Lanes without a member are 0.
    ///
    /// # Safety
    /// As for [`place`](Self::place), and `origins` must be those of the operands.
    #[inline(always)]
    unsafe fn load(&self, origins: [*mut T; N], operand: usize, register: usize) -> Vector<T, S> {
        // SAFETY: the caller's contract.
        unsafe {
            let (offset, prefix) = self.place(operand, register);
            Vector::load_some(self.simd, prefix, origins[operand].offset(offset))
        }
    }

    /// # Safety
    /// As for [`load`](Self::load), and the first operand must be writable.
    #[inline(always)]
    unsafe fn store(&self, origins: [*mut T; N], register: usize, values: Vector<T, S>) {
        // SAFETY: the caller's contract.
        unsafe {
            let (offset, prefix) = self.place(0, register);
            values.store_some(prefix, origins[0].offset(offset));
        }
    }

    /// `values`, with `filler` in any lane past the group's last member.
    #[inline(always)]
    fn padded(&self, register: usize, values: Vector<T, S>, filler: T) -> Vector<T, S> {
        if ALONG && register + 1 == self.registers().end {
            values.first_lanes_or(self.lanes, filler)
        } else {
            values
        }
    }

    /// From sums per lane, the sum of each lane's group.
    #[inline(always)]
    fn total(&self, sums: LongSum<T, S>) -> Vector<T, S> {
        let sums = sums.value();
        if ALONG { sums.all(sums.sum()) } else { sums }
    }

    /// The greatest `member ^ sign` of each lane's group, or NaN if there is one.
    ///
    /// # Safety
    /// As for [`load`](Self::load).
    #[inline(always)]
    unsafe fn max(&self, origins: [*mut T; N], operand: usize, sign: Vector<T, S>) -> Vector<T, S> {
        let mut best = sign.all(-T::INFINITY);
        for register in self.registers() {
            // SAFETY: the caller's contract.
            let values = unsafe { self.load(origins, operand, register) } ^ sign;
            best = best.max_then(self.padded(register, values, -T::INFINITY));
        }
        if ALONG { best.all(best.first_max().0) } else { best }
    }
}

/// Applies `pass` to each group that has members, at each element of `others`.
///
/// # Safety
/// `others` and `members` together must stay within the pass's operands.
#[inline(always)]
unsafe fn for_each_group<T: Lanes, const N: usize>(
    backend: Backend,
    pass: impl Pass<T, N>,
    members: &Members<N>,
    others: &Walk<N>,
) {
    let run = others.run();
    // SAFETY: the caller's contract, and lanes go only where elements adjoin.
    unsafe {
        if const { super::arch::HAS_SIMD } && members.adjoin && backend != Backend::SCALAR {
            let typical_len = members.len / members.indptr.len().max(1);
            dispatch!(backend.for_width::<T>(typical_len), |simd| walk::<_, _, N, true>(
                simd, pass, members, others
            ));
        } else {
            let backend = if run.strides.iter().all(|&step| step == 1) {
                backend.for_width::<T>(run.len)
            } else {
                Backend::SCALAR
            };
            dispatch!(backend, |simd| walk::<_, _, N, false>(simd, pass, members, others));
        }
    }
}

/// # Safety
/// As for [`for_each_group`]. With `ALONG` the members must adjoin; otherwise, with SIMD, the run.
#[inline(never)]
unsafe fn walk<T: Lanes, S: Isa, const N: usize, const ALONG: bool>(
    simd: S,
    pass: impl Pass<T, N>,
    members: &Members<N>,
    others: &Walk<N>,
) {
    simd.enter(
        #[inline(always)]
        move || {
            let (members, run) = (*members, *others.run());
            for starts in others.run_starts() {
                for number in 0..members.indptr.len().saturating_sub(1).max(1) {
                    let positions = match members.indptr.get(number..) {
                        Some(&[start, end, ..]) => start as usize..end as usize,
                        _ => 0..members.len,
                    };
                    let mut at = 0;
                    while at < run.len && !positions.is_empty() {
                        let starts = run.advance(starts, at as isize);
                        let group = Group::<T, S, N, ALONG>::new(
                            simd,
                            &members,
                            starts,
                            positions.clone(),
                            run.len - at,
                        );
                        // SAFETY: the caller's contract.
                        unsafe { pass.apply(&group) };
                        at += if ALONG { 1 } else { Vector::<T, S>::LANES };
                    }
                }
            }
        },
    );
}
