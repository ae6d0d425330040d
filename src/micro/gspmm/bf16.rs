//! Sums of bf16 rows, which are widened as they are loaded. They halve the traffic of a large graph.

use core::ops::Range;

use super::loops::Choices;
use super::rows::{Aggregation, Total};
use super::tile::{ContiguousTile, Tile, prefetch_tile};
use crate::micro::parts::{Combine, Isa, Precision, Vector, enter};
use crate::{Bf16, Reduce};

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

/// Takes the number of columns.
pub type WidenedLoop<S> = unsafe fn(S, &Aggregation<Widened>, Range<usize>, usize);

/// The loops for one to eight registers, and last, as size 0, that for a part of one.
#[inline(always)]
pub fn widened_loops<S: Isa, C: Combine<f32>>() -> Choices<WidenedLoop<S>> {
    macro_rules! sizes {
        ($($size:literal),* $(; $part:ident)?) => {
            const { &[$(($size, whole_tile::<S, C, $size> as _),)* $((0, $part::<S, C> as _))?] }
        };
    }
    if const { S::IS_SCALAR } { sizes!(4, 1) } else { sizes!(8, 7, 6, 5, 4, 3, 2, 1; partial_tile) }
}

/// # Safety
/// - The job is valid, `rows` lie within its graph, and each row of the right operand has an element.
/// - Each row of the left one and of the output starts `len` neighbours: more than `K - 1` registers,
///   at least one and at most `K`.
unsafe fn whole_tile<S: Isa, C: Combine<f32>, const K: usize>(
    simd: S,
    job: &Aggregation<Widened>,
    rows: Range<usize>,
    len: usize,
) {
    let lanes = Vector::<f32, S>::LANES;
    debug_assert!(len >= lanes && len.div_ceil(lanes) == K);
    // SAFETY: the last register ends with those elements.
    enter!(simd, unsafe {
        let tile = OverlappingTile { last: if S::IS_SCALAR { K - 1 } else { len - lanes } };
        Aggregation { reduce: Reduce::Sum, ..*job }.each_row::<S, C, Total, K>(simd, tile, rows)
    });
}

/// # Safety
/// - The job is valid, `rows` lie within its graph, and each row of the right operand has an element.
/// - Each row of the left one and of the output starts `len` neighbours, from one to a register.
unsafe fn partial_tile<S: Isa, C: Combine<f32>>(
    simd: S,
    job: &Aggregation<Widened>,
    rows: Range<usize>,
    len: usize,
) {
    // SAFETY: the tile is those elements.
    enter!(simd, unsafe {
        let tile = ContiguousTile::<_, S, true>::new(simd, len);
        Aggregation { reduce: Reduce::Sum, ..*job }.each_row::<S, C, Total, 1>(simd, tile, rows)
    });
}

/// Whole registers, of which the last starts at column `last`, and may take some columns again.
#[derive(Clone, Copy)]
struct OverlappingTile {
    last: usize,
}

impl OverlappingTile {
    #[inline(always)]
    fn start<S: Isa, const K: usize>(self, index: usize) -> usize {
        if index + 1 < K { index * Vector::<f32, S>::LANES } else { self.last }
    }
}

impl<S: Isa, const K: usize> Tile<Widened, S, K> for OverlappingTile {
    #[inline(always)]
    unsafe fn load(
        &self,
        simd: S,
        index: usize,
        (x, weight): (*mut Bf16, *mut f32),
    ) -> [Vector<f32, S>; 2] {
        // SAFETY: the register lies within the row, and each edge has a weight.
        unsafe {
            [
                Widened::load(simd, None, x.add(self.start::<S, K>(index))),
                Vector::splat(simd, *weight),
            ]
        }
    }

    #[inline(always)]
    unsafe fn store(&self, _: Widened, index: usize, row: *mut f32, sums: Vector<f32, S>) {
        // SAFETY: the register lies within the row, which is writable.
        unsafe { sums.store(None, row.add(self.start::<S, K>(index))) }
    }

    fn lanes_of_ids(&self, index: usize) -> (isize, usize) {
        (self.start::<S, K>(index) as isize, Vector::<f32, S>::LANES)
    }

    #[inline(always)]
    fn prefetch(&self, row: *mut Bf16) {
        prefetch_tile(row, K * Vector::<f32, S>::LANES, self.last + Vector::<f32, S>::LANES);
    }
}
