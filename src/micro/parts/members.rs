//! A group's members on the scalar backend, where closures lose no instruction set.

use super::{Axis, Group, Indices, Isa, Lanes, Line};
use crate::hints::unroll;

/// How many neighbours a trip takes.
const BURST: usize = 4;

impl<T: Lanes, S: Isa, const N: usize, const ALONG: bool> Group<T, S, N, ALONG> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.positions.end - self.positions.start
    }

    #[inline(always)]
    pub fn first_position(&self) -> usize {
        self.positions.start
    }

    /// The members in one operand, unless indices pick them.
    #[inline(always)]
    pub fn line(&self, origins: [*mut T; N], operand: usize) -> Option<Line<T>> {
        let line =
            Line::new(origins[operand].wrapping_offset(self.starts[operand]), self.steps[operand]);
        (self.indices == Indices::POSITIONS).then(|| line.skip(self.positions.start))
    }

    /// Calls `visit` with each member's number, and its address in every operand. With `BURSTS`, a
    /// trip takes several neighbours.
    ///
    /// # Safety
    /// - `origins` are those of the operands that the group lies in.
    #[inline(always)]
    pub unsafe fn for_each<const BURSTS: bool>(
        &self,
        mut origins: [*mut T; N],
        mut visit: impl FnMut(usize, [*mut T; N]),
    ) {
        debug_assert!(S::IS_SCALAR);
        let (members, start, len) =
            (Axis { len: 0, strides: self.steps }, self.positions.start, self.len());
        let mut number = 0;
        Axis { len: 0, strides: self.starts }.step(&mut origins, 1);
        if BURSTS && self.adjoin {
            let mut at = origins;
            Axis::NEIGHBOURS.step(&mut at, start as isize);
            while number + BURST <= len {
                burst::<T, N, BURST>(&mut at, number, &mut visit);
                number += BURST;
            }
        }
        while number < len {
            let mut at = origins;
            // SAFETY: the position is one of the members, each of which has an index.
            members.step(&mut at, unsafe { self.indices.at(start + number) } as isize);
            visit(number, at);
            number += 1;
        }
    }
}

#[inline(always)]
fn burst<T, const N: usize, const K: usize>(
    at: &mut [*mut T; N],
    first: usize,
    visit: &mut impl FnMut(usize, [*mut T; N]),
) {
    unroll!(for index in 0..K {
        visit(first + index, *at);
        Axis::NEIGHBOURS.step(at, 1);
    });
}
