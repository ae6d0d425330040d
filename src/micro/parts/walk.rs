//! Nested loops as data: the trip count of each, and how far each of `N` operands moves per trip.

use crate::MAX_AXES;
use crate::hints::unroll;
use crate::target::{HAS_CACHES, HAS_ROOM};

/// One loop of a walk: its trip count, and how far each operand moves per trip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis<const N: usize> {
    pub len: usize,
    pub strides: [isize; N],
}

impl<const N: usize> Axis<N> {
    pub const UNIT: Self = Self { len: 1, strides: [0; N] };

    pub const NEIGHBOURS: Self = Self { len: 1, strides: [1; N] };

    /// `offsets` moved by `count` trips, which may be negative.
    #[inline(always)]
    pub fn advance(&self, mut offsets: [isize; N], count: isize) -> [isize; N] {
        unroll!(for operand in 0..N {
            offsets[operand] =
                offsets[operand].wrapping_add(self.strides[operand].wrapping_mul(count));
        });
        offsets
    }

    /// Moves addresses likewise.
    #[inline(always)]
    pub fn step<T>(&self, at: &mut [*mut T; N], count: isize) {
        unroll!(for operand in 0..N {
            at[operand] = at[operand].wrapping_offset(self.strides[operand].wrapping_mul(count));
        });
    }

    /// Whether every operand steps by 1.
    #[inline(always)]
    pub fn is_unit(&self) -> bool {
        let mut others = 0;
        unroll!(for operand in 0..N {
            others |= self.strides[operand] ^ 1;
        });
        others == 0
    }

    /// Whether the first `outputs` operands step by 1, and the others by 1 or 0.
    #[inline]
    pub fn suits_lanes(&self, outputs: usize) -> bool {
        let mut steps = self.strides.iter().enumerate();
        steps.all(|(operand, &step)| step == 1 || (step == 0 && operand >= outputs))
    }

    /// Whether some operand leaps along this long run, while its neighbours lie along `rows`.
    #[inline]
    pub fn crosses(&self, rows: &Self) -> bool {
        let is_crossed = |(step, row_step): (&isize, &isize)| step.abs() > 1 && *row_step == 1;
        self.len.min(rows.len) >= 8 && self.strides.iter().zip(&rows.strides).any(is_crossed)
    }

    /// Whether a loop with `strides` around this one just carries on where this one ends.
    #[inline(always)]
    fn is_continued_by(&self, strides: [isize; N]) -> bool {
        let mut gaps = 0;
        unroll!(for operand in 0..N {
            gaps |= self.strides[operand].wrapping_mul(self.len as isize) ^ strides[operand];
        });
        gaps == 0
    }
}

/// Nested loops. The innermost is the *run*.
pub struct Walk<const N: usize, const AXES: usize = MAX_AXES> {
    /// Innermost first.
    axes: heapless::Vec<Axis<N>, AXES>,
}

impl<const N: usize, const AXES: usize> Walk<N, AXES> {
    /// A walk over one element.
    pub const fn new() -> Self {
        Self { axes: heapless::Vec::new() }
    }

    /// Adds a loop around the others, or lengthens the outermost one if that comes to the same.
    #[inline]
    pub fn wrap(&mut self, outer: Axis<N>) {
        debug_assert!(outer.len > 1);
        match self.axes.last_mut() {
            Some(inner) if inner.is_continued_by(outer.strides) => inner.len *= outer.len,
            _ => {
                let pushed = self.axes.push(outer);
                debug_assert!(
                    pushed.is_ok(),
                    "a walk has room for every axis that it is planned over"
                );
            }
        }
    }

    /// Reorders the loops so that the first operand's shortest steps are innermost. A
    /// microcontroller has neither lanes nor a cache to gain by it, and keeps its flash.
    #[inline]
    pub fn follow_memory(&mut self) {
        let step = |axis: &Axis<N>| axis.strides[0].unsigned_abs().wrapping_sub(1);
        if !HAS_CACHES || self.axes.is_sorted_by_key(step) {
            return;
        }
        let mut left = core::mem::take(&mut self.axes);
        while let Some(least) = left.iter_mut().min_by_key(|axis| step(axis)) {
            self.wrap(*least);
            least.len = 0;
            left.retain(|axis| axis.len != 0);
        }
    }

    /// The loop around the run. The two make a panel.
    #[inline]
    pub fn rows(&self) -> &Axis<N> {
        self.axes.get(1).unwrap_or(&Axis::UNIT)
    }

    /// Each operand's offset at the start of every panel. With little room, it divides where a cursor
    /// would count.
    #[inline]
    pub fn panel_starts(&self) -> impl Iterator<Item = [isize; N]> {
        let mut cursor = Cursor::new(self.axes.get(2..).unwrap_or(&[]));
        (0..)
            .map_while(move |index| if HAS_ROOM { cursor.next() } else { self.nth(2, None, index) })
    }

    /// The innermost loop.
    #[inline]
    pub fn run(&self) -> &Axis<N> {
        self.axes.first().unwrap_or(&Axis::UNIT)
    }

    #[inline]
    pub fn is_single_run(&self) -> bool {
        self.axes.len() <= 1
    }

    /// How many elements an operand has, if they follow each other from offset 0 on with no gap.
    /// Each of its offsets starts `terms` of them.
    pub fn packed_len(&self, operand: usize, terms: usize) -> Option<usize> {
        self.axes.iter().try_fold(terms, |len, axis| match *axis.strides.get(operand)? {
            0 => Some(len),
            stride => (stride == len as isize).then(|| len.wrapping_mul(axis.len)),
        })
    }

    /// Leaves out `count` trips of the run, which has at least as many.
    #[inline(always)]
    pub fn shorten_run(&mut self, count: usize) {
        self.axes.iter_mut().take(1).for_each(|run| run.len -= count);
    }

    pub fn swap_operands(&mut self, a: usize, b: usize) {
        if a < N && b < N {
            self.axes.iter_mut().for_each(|axis| axis.strides.swap(a, b));
        }
    }

    /// Each operand's offset at the start of every run.
    #[inline]
    pub fn run_starts(&self) -> Cursor<'_, N> {
        Cursor::new(self.axes.split_first().map_or(&[], |(_, outer)| outer))
    }

    /// As [`run_starts`](Self::run_starts), but with little room it divides where a cursor would count.
    #[inline(always)]
    pub fn nth_runs(&self) -> impl Iterator<Item = [isize; N]> {
        let mut cursor = self.run_starts();
        (0..)
            .map_while(move |index| if HAS_ROOM { cursor.next() } else { self.nth(1, None, index) })
    }

    /// Each operand's offset at the start of run number `index`, counting along all loops, or only
    /// along those in which the first operand `moves` or does not. Past the last, there is none.
    #[inline(always)]
    pub fn nth_run(&self, moves: Option<bool>, index: usize) -> Option<[isize; N]> {
        self.nth(1, moves, index)
    }

    /// The same around the `inner` innermost loops.
    #[inline(never)]
    fn nth(&self, inner: usize, moves: Option<bool>, mut index: usize) -> Option<[isize; N]> {
        let mut offsets = [0; N];
        for axis in self.axes.iter().skip(inner).filter(|axis| moves != Some(axis.strides[0] == 0))
        {
            offsets = axis.advance(offsets, index.checked_rem(axis.len)? as isize);
            index /= axis.len;
        }
        (index == 0).then_some(offsets)
    }

    /// How many runs meet each element of the first operand.
    #[inline]
    pub fn repeats(&self) -> usize {
        let still = self.axes.iter().skip(1).filter(|axis| axis.strides[0] == 0);
        still.fold(1, |count, axis| count.saturating_mul(axis.len))
    }

    /// Each operand's offset at every element.
    #[inline]
    pub fn elements(&self) -> Cursor<'_, N> {
        Cursor::new(&self.axes)
    }
}

/// An odometer over the loops of a walk.
pub struct Cursor<'a, const N: usize> {
    axes: &'a [Axis<N>],
    /// Filled as the loops are first reached, so that a single run costs nothing.
    trips: heapless::Vec<usize, MAX_AXES>,
    offsets: [isize; N],
    finished: bool,
}

impl<'a, const N: usize> Cursor<'a, N> {
    #[inline]
    fn new(axes: &'a [Axis<N>]) -> Self {
        Self { axes, trips: heapless::Vec::new(), offsets: [0; N], finished: false }
    }

    /// What `next` would return.
    #[inline]
    pub fn peek(&self) -> Option<[isize; N]> {
        (!self.finished).then_some(self.offsets)
    }

    #[cfg_attr(target_pointer_width = "32", inline(never))]
    #[cfg_attr(not(target_pointer_width = "32"), inline)]
    fn step(&mut self) {
        for (number, axis) in self.axes.iter().enumerate() {
            let Some(trip) = self.trips.get_mut(number) else {
                // Every loop of a walk has at least two trips.
                self.offsets = axis.advance(self.offsets, 1);
                self.finished = self.trips.push(1).is_err();
                return;
            };
            let wraps = *trip + 1 == axis.len;
            self.offsets = axis.advance(self.offsets, if wraps { -(*trip as isize) } else { 1 });
            *trip = if wraps { 0 } else { *trip + 1 };
            if !wraps {
                return;
            }
        }
        self.finished = true;
    }
}

impl<const N: usize> Iterator for Cursor<'_, N> {
    type Item = [isize; N];

    #[inline]
    fn next(&mut self) -> Option<[isize; N]> {
        let offsets = self.peek()?;
        self.step();
        Some(offsets)
    }
}
