//! gsddmm's dot product. Four edges go at once, to overlap their chains of additions and share the
//! shuffles that sum their lanes.

use crate::hints::unroll;
use crate::micro::parts::{
    CHAIN, EdgeBlock, Gathered, Indices, Isa, LHS, Lanes, Line, LongSum, OUT, Pairing, RHS, Vector,
    edges_ahead, enter, prefetch_row, rolled_step,
};
use crate::micro::{Core, ScalarCore};
use crate::target::HAS_ROOM;

/// What each edge sums: `len` elements of each operand that are `steps` apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Terms {
    pub len: usize,
    pub steps: [isize; 2],
    /// To what the output holds.
    pub adds: bool,
    /// The rows of the left operand.
    pub prefetches: bool,
}

/// Writes each edge's dot product to its output row.
///
/// # Safety
/// - Each operand row starts the elements of `terms`, and each output row is writable.
/// - With SIMD, the steps are `[1, 1]` or `[1, 0]`.
#[inline(always)]
pub unsafe fn dot_block<T: Lanes, S: Isa>(simd: S, block: &EdgeBlock<T>, terms: &Terms) {
    debug_assert!(S::IS_SCALAR || matches!(terms.steps, [1, 0 | 1]));
    let lanes = Vector::<T, S>::LANES;
    // SAFETY: each loop is chosen for the steps and the length that it needs.
    unsafe {
        match terms.len {
            len if len > CHAIN * lanes => long_dots(simd, block, terms),
            len if const { S::IS_SCALAR } => {
                let pairing = if terms.adds { Pairing::AddDot } else { Pairing::Dot };
                match ScalarCore
                    .pair_loop(pairing)
                    .filter(|_| len > 0 && matches!(terms.steps, [1, 1]))
                {
                    Some(pair_loop) => (pair_loop.edges)(block, len),
                    None => dot_groups::<T, S, false, ANY>(simd, block, terms),
                }
            }
            _ if terms.steps[RHS] == 0 => dot_groups::<T, S, true, ANY>(simd, block, terms),
            len if (1..lanes).contains(&len) => dot_groups::<T, S, false, 0>(simd, block, terms),
            len if len == lanes => dot_groups::<T, S, false, 1>(simd, block, terms),
            len if len == 2 * lanes => dot_groups::<T, S, false, 2>(simd, block, terms),
            len if len == 3 * lanes => dot_groups::<T, S, false, 3>(simd, block, terms),
            len if len == 4 * lanes => dot_groups::<T, S, false, 4>(simd, block, terms),
            len if len == 8 * lanes => dot_groups::<T, S, false, 8>(simd, block, terms),
            _ => dot_groups::<T, S, false, ANY>(simd, block, terms),
        }
    }
}

/// # Safety
/// - Each operand row starts the elements of `terms`, and each output row is writable.
/// - With SIMD, the steps are `[1, 1]` or `[1, 0]`.
#[inline(never)]
unsafe fn long_dots<T: Lanes, S: Isa>(simd: S, block: &EdgeBlock<T>, terms: &Terms) {
    // SAFETY: the whole registers end at `whole`, and the other terms are read one by one.
    enter!(simd, unsafe {
        let lanes = Vector::<T, S>::LANES;
        let whole = terms.len / lanes * lanes;
        for edge in 0..block.len {
            let [lhs, rhs, out] = block.edge(edge);
            let (lhs, rhs) = (Line::new(lhs, terms.steps[LHS]), Line::new(rhs, terms.steps[RHS]));
            let mut sums = LongSum::new(simd);
            for at in (0..whole / lanes).map(|register| register * lanes) {
                let factor = match rhs.step {
                    0 => Vector::splat(simd, *rhs.first),
                    _ => Vector::load(simd, None, rhs.at(at)),
                };
                sums.add(Vector::load(simd, None, lhs.at(at)) * factor);
            }
            let rest =
                (whole..terms.len).fold(T::ZERO, |rest, at| rest + *lhs.at(at) * *rhs.at(at));
            let dot = sums.value().sum() + rest;
            *out = if terms.adds { *out + dot } else { dot };
        }
    });
}

/// The same for four sums of each edge, whose rows in each of the three views are `gaps` apart. They share
/// the edge's indices, and meet its lines while those are in the first cache.
///
/// # Safety
/// - Each of those operand rows starts the elements of `terms`, and each output row is writable.
/// - The steps are `[1, 1]`, the terms fill at most a chain of registers, and nothing is added.
#[inline(never)]
pub unsafe fn dot_fours<T: Lanes, S: Isa>(
    simd: S,
    block: &EdgeBlock<T>,
    gaps: [isize; 3],
    terms: &Terms,
) {
    debug_assert!(
        terms.steps == [1, 1] && terms.len <= CHAIN * Vector::<T, S>::LANES && !terms.adds
    );
    // SAFETY: the terms fill one register where the loop counts on that.
    enter!(simd, unsafe {
        if terms.len == Vector::<T, S>::LANES {
            Dots::<T, S, false>::new::<1>(simd, block, terms).write_fours(gaps)
        } else {
            Dots::<T, S, false>::new::<ANY>(simd, block, terms).write_fours(gaps)
        }
    });
}

const ANY: usize = usize::MAX;

/// # Safety
/// - Each operand row starts the elements of `terms`, and each output row is writable.
/// - With SIMD, the steps are `[1, 1]`, or with `SCALED` `[1, 0]`.
/// - Unless `K` is [`ANY`], the terms fill exactly `K` registers, or with 0, part of one.
#[inline(never)]
unsafe fn dot_groups<T: Lanes, S: Isa, const SCALED: bool, const K: usize>(
    simd: S,
    block: &EdgeBlock<T>,
    terms: &Terms,
) {
    debug_assert!(K == ANY || terms.len / Vector::<T, S>::LANES == K);
    // SAFETY: `whole` and `tail` together cover just the terms.
    enter!(simd, unsafe {
        let dots = Dots::<T, S, SCALED>::new::<K>(simd, block, terms);
        let done = if const { HAS_ROOM } { dots.write::<4>(0) } else { 0 };
        dots.write::<1>(done);
    });
}

struct Dots<T, S: Isa, const SCALED: bool> {
    simd: S,
    block: EdgeBlock<T>,
    terms: Terms,
    /// Where the whole registers end, and the rest of the terms.
    whole: usize,
    step: usize,
    has_tail: bool,
    tail: S::Prefix,
}

impl<T: Lanes, S: Isa, const SCALED: bool> Dots<T, S, SCALED> {
    /// Unless `K` is [`ANY`], the terms must fill exactly `K` registers, or with 0, part of one.
    #[inline(always)]
    fn new<const K: usize>(simd: S, block: &EdgeBlock<T>, terms: &Terms) -> Self {
        let lanes = Vector::<T, S>::LANES;
        let whole = if K == ANY { terms.len / lanes * lanes } else { K * lanes };
        Self {
            simd,
            block: *block,
            terms: Terms { steps: if S::IS_SCALAR { terms.steps } else { [1, 1] }, ..*terms },
            whole,
            step: if K == ANY { rolled_step::<T, S>() } else { lanes },
            has_tail: K == 0 || (K == ANY && whole < terms.len),
            tail: Vector::<T, S>::prefix(simd, terms.len - whole),
        }
    }

    /// # Safety
    /// - Each edge has four rows that are `gaps` apart. In the operands they start the terms, and in the
    ///   output they are writable.
    /// - `whole` and `tail` together cover just those terms.
    #[inline(always)]
    unsafe fn write_fours(&self, gaps: [isize; 3]) {
        let four =
            |first: *mut T, gap: isize| [0, 1, 2, 3].map(|at| first.wrapping_offset(at * gap));
        let (ahead, len) = (edges_ahead::<T>(4 * self.terms.len), self.block.len);
        for edge in 0..len {
            // SAFETY: the block has this edge, and any that is prefetched.
            unsafe {
                if self.terms.prefetches {
                    let next = if edge == 0 { 0 } else { edge + ahead };
                    (next..len.min(edge + ahead + 1))
                        .for_each(|later| self.prefetch::<4>(later, gaps[LHS]));
                }
                let [lhs, rhs, out] = self.block.edge(edge);
                let dots =
                    Vector::sum_each(self.lane_sums(four(lhs, gaps[LHS]), four(rhs, gaps[RHS])));
                four(out, gaps[OUT]).into_iter().zip(dots).for_each(|(to, dot)| *to = dot);
            }
        }
    }

    /// Asks for `ROWS` of an edge's left operand, which are `gap` apart.
    ///
    /// # Safety
    /// - `edge` is below the block's length.
    #[inline(always)]
    unsafe fn prefetch<const ROWS: usize>(&self, edge: usize, gap: isize) {
        // SAFETY: the block has this edge.
        let rows = Line::new(unsafe { self.block.rows[LHS].at(edge) }, gap);
        (0..ROWS)
            .for_each(|row| prefetch_row(rows.at(row), self.whole + usize::from(self.has_tail)));
    }

    /// Takes groups of `G` edges, 4 or 1, from `first` on, and returns where they end.
    ///
    /// # Safety
    /// - Each operand row of the block starts the terms, and each output row is writable.
    /// - `whole` and `tail` together cover just those terms.
    #[inline(always)]
    unsafe fn write<const G: usize>(&self, mut first: usize) -> usize {
        let out = self.block.rows[OUT];
        let Gathered { rows, indices } = out.gathered();
        let writes_in_a_row =
            G > 1 && !self.terms.adds && indices == Indices::POSITIONS && rows.step == 1;
        let prefetches = !S::IS_SCALAR && G > 1 && self.terms.prefetches;
        let ahead = edges_ahead::<T>(self.terms.len);
        for edge in (0..self.block.len.min(ahead)).filter(|_| prefetches) {
            // SAFETY: the block has this edge.
            unsafe { self.prefetch::<1>(edge, 0) };
        }
        while first + G <= self.block.len {
            // SAFETY: the group lies within the block, and four results in a row are four output
            // rows.
            unsafe {
                if prefetches && first + ahead + G <= self.block.len {
                    unroll!(for edge in 0..G {
                        self.prefetch::<1>(first + ahead + edge, 0);
                    });
                }
                let (mut lhs, mut rhs) = ([core::ptr::null_mut(); G], [core::ptr::null_mut(); G]);
                unroll!(for edge in 0..G {
                    lhs[edge] = self.block.rows[LHS].at(first + edge);
                    rhs[edge] = self.block.rows[RHS].at(first + edge);
                });
                let sums = self.lane_sums(lhs, rhs);
                let dots = Vector::sum_each([sums[0], sums[1 % G], sums[2 % G], sums[3 % G]]);
                if writes_in_a_row {
                    rows.first.add(first).cast::<[T; 4]>().write(dots);
                } else {
                    unroll!(for edge in 0..G {
                        let to = out.at(first + edge);
                        *to = if self.terms.adds { *to + dots[edge % 4] } else { dots[edge % 4] };
                    });
                }
            }
            first += G;
        }
        first
    }

    /// # Safety
    /// - Each address starts the terms, which `whole` and `tail` together cover.
    #[inline(always)]
    unsafe fn lane_sums<const G: usize>(
        &self,
        lhs: [*mut T; G],
        rhs: [*mut T; G],
    ) -> [Vector<T, S>; G] {
        let Self { simd, terms: Terms { len, steps, .. }, whole, tail, .. } = *self;
        let (mut sums, mut at) = ([Vector::zero(simd); G], 0);
        // SAFETY: the whole registers end at `whole`, and `tail` covers the rest of `len`.
        unsafe {
            if self.has_tail {
                unroll!(for edge in 0..G {
                    let factor = if SCALED {
                        // An infinite factor times the zeros beyond the tail would be NaN.
                        Vector::splat(simd, *rhs[edge]).first_lanes_or(len - whole, T::ZERO)
                    } else {
                        Vector::load(simd, Some(tail), rhs[edge].add(whole))
                    };
                    let terms = Vector::load(simd, Some(tail), lhs[edge].add(whole));
                    sums[edge] = terms.mul_add(factor, sums[edge]);
                });
            }
            while at < whole {
                unroll!(for edge in 0..G {
                    let factor = if SCALED {
                        Vector::splat(simd, *rhs[edge])
                    } else {
                        Vector::load(simd, None, rhs[edge].offset(at as isize * steps[RHS]))
                    };
                    let terms =
                        Vector::load(simd, None, lhs[edge].offset(at as isize * steps[LHS]));
                    sums[edge] = terms.mul_add(factor, sums[edge]);
                });
                at += self.step;
            }
        }
        sums
    }
}
