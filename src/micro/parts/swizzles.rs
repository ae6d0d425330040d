//! Fills whole registers from broadcasts whose inner runs are short.
//!
//! In `(4,1,3) ∘ (1,3,1)` the runs hold 3 elements, yet any 16 neighbouring results come from a few
//! neighbouring elements of each operand. So one load and one permute per operand give a register
//! of results. With one lane, the same swizzles walk any strides at all.
//!
//! For a short dot product the same loads hold every term, and each takes one more permute.

use super::{ARG, Cursor, Features, Isa, LHS, Lanes, OUT, RHS, Vector};
use crate::target::{HAS_ROOM, MAX_WORDS};

/// How many swizzles are planned at a time, which bounds the stack.
const BATCH: usize = if HAS_ROOM { 64 } else { 1 };

/// Up to one register of neighbouring results.
#[derive(Clone, Copy)]
pub struct Swizzle<S: Isa> {
    /// Where each operand's window, and the results, start within their rows.
    pub offsets: [isize; 4],
    windows: [Window<S>; 2],
    pub results: S::Prefix,
    pub lanes: u8,
}

/// Neighbouring elements of an operand, and which of them each lane takes.
#[derive(Clone, Copy)]
struct Window<S: Isa> {
    elements: S::Prefix,
    order: S::u32s,
}

impl<S: Isa> Swizzle<S> {
    /// The lanes of operand `side` (`LHS` or `RHS`).
    ///
    /// # Safety
    /// - `side` is `LHS` or `RHS`.
    /// - `row` is a row of that operand, which this swizzle was planned for.
    #[inline(always)]
    pub unsafe fn load<T: Lanes>(&self, simd: S, side: usize, row: *const T) -> Vector<T, S> {
        // SAFETY: `window` asks the same.
        unsafe { self.window(simd, side, row) }.permute(self.windows[side].order)
    }

    /// The elements that the lanes of operand `side` are taken from.
    ///
    /// # Safety
    /// - `side` is `LHS` or `RHS`.
    /// - `row` is a row of that operand, which this swizzle was planned for.
    #[inline(always)]
    pub unsafe fn window<T: Lanes>(&self, simd: S, side: usize, row: *const T) -> Vector<T, S> {
        debug_assert!(side <= RHS);
        // SAFETY: a window holds only offsets that the walk visits, and their terms.
        unsafe {
            Vector::load(simd, Some(self.windows[side].elements), row.offset(self.offsets[side]))
        }
    }

    /// The order that takes term number `term` of each lane from that window.
    #[inline(always)]
    pub fn order<T: Lanes>(&self, simd: S, side: usize, term: usize) -> S::u32s {
        let shift = S::pick((term * size_of::<T>() / 4) as u32) - S::pick(0);
        simd.add_u32s(self.windows[side].order, simd.splat_u32s(shift))
    }

    /// Takes as many elements from `cursor` as fit one swizzle. `packed` holds the length of each
    /// view's rows, where they have no gaps.
    fn take<T: Lanes>(
        simd: S,
        cursor: &mut Cursor<4>,
        terms: isize,
        packed: [Option<usize>; 3],
    ) -> Option<Self> {
        let first = cursor.next()?;
        if const { S::IS_SCALAR } {
            let window = Window { elements: simd.prefix(1), order: simd.splat_u32s(0) };
            let results = window.elements;
            return Some(Self { offsets: first, windows: [window; 2], results, lanes: 1 });
        }
        let (mut low, mut high) = (first, first);
        let mut taken = [[first[LHS], first[RHS]]; MAX_WORDS];
        let mut lanes = 1;
        let arg_step = cursor.peek().map_or(0, |second| isize::from(second[ARG] != first[ARG]));
        for slot in taken.iter_mut().take(Vector::<T, S>::LANES).skip(1) {
            let Some(next) = cursor.peek() else { break };
            let follows =
                next[OUT] == first[OUT] + lanes && next[ARG] == first[ARG] + lanes * arg_step;
            let adjoins = |side: usize| {
                (packed[side].is_some()
                    || (low[side] - terms..=high[side] + terms).contains(&next[side]))
                    && high[side].max(next[side]) - low[side].min(next[side]) + terms
                        <= Vector::<T, S>::LANES as isize
            };
            if !(follows && adjoins(LHS) && adjoins(RHS)) {
                break;
            }
            for side in [LHS, RHS] {
                (low[side], high[side]) = (low[side].min(next[side]), high[side].max(next[side]));
            }
            *slot = [next[LHS], next[RHS]];
            lanes += 1;
            cursor.next();
        }
        let window = |side: usize| Window {
            elements: Vector::<T, S>::prefix(simd, (high[side] - low[side] + terms) as usize),
            order: Vector::<T, S>::order(|lane| taken[lane % MAX_WORDS][side].abs_diff(low[side])),
        };
        // A whole register is the cheapest store. Later swizzles overwrite what it spills.
        let stored = packed[OUT].map_or(lanes, |len| len as isize - first[OUT]) as usize;
        let results = Vector::<T, S>::prefix(simd, stored.min(Vector::<T, S>::LANES));
        Some(Self {
            offsets: low,
            windows: [window(LHS), window(RHS)],
            results,
            lanes: lanes as u8,
        })
    }
}

/// Calls `visit` with batches of swizzles that together cover the features once. Each offset of an
/// operand starts `terms` neighbouring elements, which must fit a register. Each row's swizzles must
/// be stored in the order in which they come.
#[inline(always)]
pub fn for_each_batch<T: Lanes, S: Isa>(
    simd: S,
    features: &Features,
    terms: usize,
    mut visit: impl FnMut(&[Swizzle<S>]),
) {
    let mut cursor = features.elements();
    let mut batch = heapless::Vec::<Swizzle<S>, BATCH>::new();
    let packed = [(LHS, terms), (RHS, terms), (OUT, 1)]
        .map(|(view, terms)| if S::IS_SCALAR { None } else { features.packed_len(view, terms) });
    while let Some(swizzle) = Swizzle::take::<T>(simd, &mut cursor, terms as isize, packed) {
        let pushed = batch.push(swizzle);
        debug_assert!(pushed.is_ok(), "a full batch is emptied at once");
        if batch.is_full() || cursor.peek().is_none() {
            visit(&batch);
            batch.clear();
        }
    }
}
