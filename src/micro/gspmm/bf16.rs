//! Sums of bf16 rows, which are widened as they are loaded. They halve the traffic of a large graph.

use core::ops::Range;

use super::loops::Choices;
use super::rows::{Aggregation, Total};
use super::tile::ContiguousTile;
use crate::Bf16;
use crate::micro::parts::*;

#[derive(Clone, Copy)]
pub struct Widened;

impl Precision for Widened {
    type Load = Bf16;
    type Sum = f32;
    type Store = f32;
    type Tail<S: Isa> = usize;

    #[inline(always)]
    fn tail<S: Isa>(_: S, elements: usize) -> usize {
        elements
    }

    #[inline(always)]
    fn widen(value: Bf16) -> f32 {
        value.to_f32()
    }

    /// Only AVX-512 could mask halves of words, so a tail goes element by element.
    #[inline(always)]
    unsafe fn load<S: Isa>(simd: S, tail: Option<usize>, from: *const Bf16) -> Vector<f32, S> {
        let len = tail.unwrap_or(Vector::<f32, S>::LANES);
        // SAFETY: the first `len` elements are readable.
        Vector::from_fn(simd, |at| if at < len { unsafe { *from.add(at) }.to_f32() } else { 0.0 })
    }

    #[inline(always)]
    unsafe fn store_over<S: Isa>(
        self,
        sums: Vector<f32, S>,
        tail: Option<usize>,
        _: *const f32,
        to: *mut f32,
    ) {
        // SAFETY: a result fills one lane, so the elements are the lanes.
        unsafe { sums.store(tail.map(|len| Vector::<f32, S>::prefix(sums.simd, len)), to) }
    }

    fn reads_output(self) -> bool {
        false
    }
}

/// Takes the number of lanes in a row that is shorter than a register.
pub type WidenedLoop<S> = unsafe fn(S, &Aggregation<Widened>, Range<usize>, usize);

/// The loops for whole registers, and last, as size 0, that for a part of one.
#[inline(always)]
pub fn widened_loops<S: Isa, C: Combine<f32>>() -> Choices<WidenedLoop<S>> {
    if const { S::IS_SCALAR } {
        const { &[(4, any_tile::<S, C, 4, true> as _), (1, any_tile::<S, C, 1, true> as _)] }
    } else {
        const {
            &[
                (8, any_tile::<S, C, 8, true> as _),
                (6, any_tile::<S, C, 6, true> as _),
                (4, any_tile::<S, C, 4, true> as _),
                (3, any_tile::<S, C, 3, true> as _),
                (2, any_tile::<S, C, 2, true> as _),
                (1, any_tile::<S, C, 1, true> as _),
                (0, any_tile::<S, C, 1, false> as _),
            ]
        }
    }
}

/// # Safety
/// - The job is valid, and `rows` lie within its graph.
/// - Each row of its left operand and its output starts `K` registers of neighbours, or without
///   `WHOLE` as many as `lanes`, from one to a register. Each row of the right one has an element.
unsafe fn any_tile<S: Isa, C: Combine<f32>, const K: usize, const WHOLE: bool>(
    simd: S,
    job: &Aggregation<Widened>,
    rows: Range<usize>,
    lanes: usize,
) {
    // SAFETY: the tile is those elements.
    enter!(simd, unsafe {
        let tile = if WHOLE {
            ContiguousTile::<_, S, true>::WHOLE
        } else {
            ContiguousTile::new(simd, lanes)
        };
        Aggregation { reduce: crate::Reduce::Sum, ..*job }
            .each_row::<S, C, Total, K>(simd, tile, rows)
    });
}
