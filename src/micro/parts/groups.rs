//! Loops that go over a group of elements more than once: a lane along an axis, or the edges into a
//! node.

use core::marker::PhantomData;
use core::ops::Range;

use super::{Indices, Isa, Lanes, LongSum, Vector, Walk, enter};

/// The members of every group of `N` operands.
#[derive(Clone, Copy)]
pub struct Members<'a, const N: usize> {
    /// Where each group's positions start. If it is empty, there is one group of all.
    pub indptr: &'a [u32],
    pub len: usize,
    pub indices: Indices,
    /// From one index to the next.
    pub steps: [isize; N],
    /// Whether, in the operands that have an element per member, those of a group adjoin.
    pub adjoin: bool,
}

/// Something to do with each group.
pub trait Pass<T: Lanes, const N: usize>: Copy {
    /// # Safety
    /// - The group has members, which lie within the pass's operands.
    unsafe fn apply<S: Isa, const ALONG: bool>(self, group: &Group<T, S, N, ALONG>);
}

/// With `ALONG`, one group whose members fill the lanes. Otherwise a group in each lane, with one
/// register per member.
pub struct Group<T, S: Isa, const N: usize, const ALONG: bool> {
    pub simd: S,
    pub starts: [isize; N],
    pub(super) steps: [isize; N],
    pub(super) indices: Indices,
    pub(super) positions: Range<usize>,
    pub(super) adjoin: bool,
    /// How many lanes are in use: in the last register, or without `ALONG` in each.
    pub lanes: usize,
    element: PhantomData<T>,
}

impl<T: Lanes, S: Isa, const N: usize, const ALONG: bool> Group<T, S, N, ALONG> {
    const LANES: usize = Vector::<T, S>::LANES;

    /// `positions` must not be empty. `groups` lie side by side from `starts` on.
    #[inline(always)]
    pub fn new(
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
            adjoin: members.adjoin,
            lanes,
            element: PhantomData,
        }
    }

    #[inline(always)]
    pub fn registers(&self) -> Range<usize> {
        0..(self.positions.end - self.positions.start).div_ceil(if ALONG { Self::LANES } else { 1 })
    }

    /// Where a register starts in an operand, and which lanes it has if not all.
    ///
    /// # Safety
    /// - `register` is among [`registers`](Self::registers).
    #[inline(always)]
    unsafe fn place(&self, operand: usize, register: usize) -> (isize, Option<S::Prefix>) {
        debug_assert!(register < self.registers().end);
        let prefix = Vector::<T, S>::prefix(self.simd, self.lanes);
        if ALONG {
            let position = self.positions.start + register * Self::LANES;
            (
                self.starts[operand] + position as isize,
                (register + 1 == self.registers().end).then_some(prefix),
            )
        } else {
            // SAFETY: the position is one of the members, each of which has an index.
            let index = unsafe { self.indices.at(self.positions.start + register) };
            (self.starts[operand] + index as isize * self.steps[operand], Some(prefix))
        }
    }

    /// Lanes without a member are 0.
    ///
    /// # Safety
    /// - `register` is among [`registers`](Self::registers).
    /// - `origins` are those of the operands that the group lies in.
    #[inline(always)]
    pub unsafe fn load(
        &self,
        origins: [*mut T; N],
        operand: usize,
        register: usize,
    ) -> Vector<T, S> {
        // SAFETY: `place` gives members of this operand.
        unsafe {
            let (offset, prefix) = self.place(operand, register);
            Vector::load(self.simd, prefix, origins[operand].offset(offset))
        }
    }

    /// # Safety
    /// - `register` is among [`registers`](Self::registers).
    /// - `origins` are those of the operands that the group lies in. The first is writable.
    #[inline(always)]
    pub unsafe fn store(&self, origins: [*mut T; N], register: usize, values: Vector<T, S>) {
        // SAFETY: `place` gives members of the first operand.
        unsafe {
            let (offset, prefix) = self.place(0, register);
            values.store(prefix, origins[0].offset(offset));
        }
    }

    /// `values`, with `filler` in any lane past the group's last member.
    #[inline(always)]
    pub fn padded(&self, register: usize, values: Vector<T, S>, filler: T) -> Vector<T, S> {
        if ALONG && register + 1 == self.registers().end {
            values.first_lanes_or(self.lanes, filler)
        } else {
            values
        }
    }

    /// From sums per lane, the sum of each lane's group.
    #[inline(always)]
    pub fn total(&self, sums: LongSum<T, S>) -> Vector<T, S> {
        let sums = sums.value();
        if ALONG { sums.all(sums.sum()) } else { sums }
    }

    /// The greatest `member ^ sign` of each lane's group, or NaN if there is one.
    ///
    /// # Safety
    /// - `origins` are those of the operands that the group lies in.
    #[inline(always)]
    pub unsafe fn max(
        &self,
        origins: [*mut T; N],
        operand: usize,
        sign: Vector<T, S>,
    ) -> Vector<T, S> {
        let mut best = sign.all(-T::INFINITY);
        for register in self.registers() {
            // SAFETY: the register is one of the group.
            let values = unsafe { self.load(origins, operand, register) } ^ sign;
            best = best.max_then(self.padded(register, values, -T::INFINITY));
        }
        if ALONG { best.all(best.first_max().0) } else { best }
    }
}

/// Applies `pass` to each group that has members, at each element of `others`.
///
/// # Safety
/// - `others` and `members` together stay within the pass's operands.
/// - With `ALONG`, the members adjoin. Otherwise, with SIMD, the elements of the run do.
#[inline(never)]
pub unsafe fn walk_groups<T: Lanes, S: Isa, const N: usize, const ALONG: bool>(
    simd: S,
    pass: impl Pass<T, N>,
    members: &Members<N>,
    others: &Walk<N>,
) {
    debug_assert!(if ALONG {
        members.adjoin
    } else {
        S::IS_SCALAR || others.run().strides == [1; N]
    });
    enter!(simd, {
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
                    // SAFETY: the positions are not empty, and the starts are those of an element
                    // of `others`.
                    unsafe { pass.apply(&group) };
                    at += if ALONG { 1 } else { Vector::<T, S>::LANES };
                }
            }
        }
    });
}
