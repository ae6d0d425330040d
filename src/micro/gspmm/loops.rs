//! The compiled loops over rows, for tiles of each size, and which of them a call takes.

use core::marker::PhantomData;
use core::ops::Range;

use super::rows::{Aggregation, Extreme, FloatAggregation, ReduceRow, Total, Transposed};
use super::tile::ContiguousTile;
use crate::Reduce;
use crate::micro::parts::{
    AnyOp, CHAIN, Combine, Copied, Cut, Indices, Isa, Lanes, Line, LongSums, Multiplied, Plain,
    Precision, Swizzle, Vector, enter, parts_of,
};
use crate::spec::Op;

/// Loops for tiles of several sizes, with their register counts: falling, and ending at 1.
pub type Choices<F> = &'static [(usize, F)];
/// Takes the number of lanes in the last register.
pub type TileLoop<T, S> = unsafe fn(S, &FloatAggregation<T>, Range<usize>, usize);
pub type SwizzleLoop<T, S> = unsafe fn(S, &FloatAggregation<T>, Range<usize>, &[Swizzle<S>]);

/// The loops for contiguous tiles, unless swizzles must do. Copy-sum, weighted sum and copy-max get loops of
/// their own in every size. The other combinations share a few, and without SIMD have none.
#[inline(always)]
pub fn tile_loops<T: Lanes, S: Isa>(
    job: &FloatAggregation<T>,
    cut: Cut,
) -> Option<Choices<TileLoop<T, S>>> {
    Some(match (cut, job.op, job.reduce.sums()) {
        (Cut::Scaled, Op::Copy, true) => Loops::<T, S, Copied, Total>::hot(),
        (Cut::Scaled, Op::Mul, true) => Loops::<T, S, Multiplied, Total>::hot(),
        (Cut::Scaled, Op::Copy, false) if job.arg.first.is_null() => {
            Loops::<T, S, Copied, Extreme<false>>::warm()
        }
        (Cut::Swizzles | Cut::Scalars, ..) => return None,
        _ if const { S::IS_SCALAR } => return None,
        (Cut::Scaled, Op::Copy, false) => Loops::<T, S, Copied, Extreme<true>>::cold::<true>(),
        (Cut::Paired, Op::Mul, true) => Loops::<T, S, Multiplied, Total>::cold::<false>(),
        (Cut::Scaled, _, true) => Loops::<T, S, AnyOp, Total>::cold::<true>(),
        (Cut::Paired, _, true) => Loops::<T, S, AnyOp, Total>::cold::<false>(),
        (Cut::Scaled, _, false) => Loops::<T, S, AnyOp, Extreme<true>>::cold::<true>(),
        (Cut::Paired, _, false) => Loops::<T, S, AnyOp, Extreme<true>>::cold::<false>(),
    })
}

/// For a copy or a product by one weight.
#[inline(always)]
pub fn transposed_loops<T: Lanes, S: Isa>(op: Op) -> Choices<TileLoop<T, S>> {
    match op {
        Op::Copy => Loops::<T, S, Copied, Transposed>::few(),
        _ => Loops::<T, S, Multiplied, Transposed>::few(),
    }
}

#[inline(always)]
pub fn swizzle_loops<T: Lanes, S: Isa>(job: &FloatAggregation<T>) -> Choices<SwizzleLoop<T, S>> {
    match (job.op, job.reduce.sums()) {
        (Op::Mul, true) if const { !S::IS_SCALAR } => Loops::<T, S, Multiplied, Total>::swizzles(),
        (_, true) => Loops::<T, S, AnyOp, Total>::swizzles(),
        (_, false) => Loops::<T, S, AnyOp, Extreme<true>>::swizzles(),
    }
}

/// Writes `len` results of a hub from `offset` on. `sum_part` gets each chain of its edges as a
/// graph of one row, and leaves their sums in the place of those results.
///
/// # Safety
/// - The job is valid, and `row` is a row of its graph.
/// - The results are neighbours within that row of the output, and `sum_part` writes them.
#[inline(never)]
pub unsafe fn sum_hub<T: Lanes, P: Precision<Store = T>>(
    job: &Aggregation<P>,
    row: usize,
    offset: isize,
    len: usize,
    sum_part: &dyn Fn(&Aggregation<P>),
) {
    let (out, long_sums) = (Line::new(job.out.at(row), 0), &mut LongSums::<T>::new());
    long_sums.restart(len);
    // SAFETY: `indptr` has one entry more than there are rows, and the results are writable.
    unsafe {
        let results = out.first.offset(offset);
        let positions = *job.indptr.add(row) as usize..*job.indptr.add(row + 1) as usize;
        for part in parts_of(positions.clone(), CHAIN) {
            let indptr = [part.start as u32, part.end as u32];
            sum_part(&Aggregation { reduce: Reduce::Sum, indptr: indptr.as_ptr(), out, ..*job });
            long_sums.add(Line::new(results, 1));
        }
        let divisor = T::from_count(if job.reduce == Reduce::Mean { positions.len() } else { 1 });
        for (at, &total) in long_sums.totals().iter().enumerate() {
            *results.add(at) = total / divisor;
        }
    }
}

/// The loops for one operation and reducer.
struct Loops<T, S, C, R>(PhantomData<(T, S, C, R)>);

macro_rules! sizes {
    ($($size:literal),* => $function:ident $(, $flag:ident)?) => { sizes!(@ $function, [$($flag)?], $($size),*) };
    (@ $function:ident, [], $($size:literal),*) => { const { &[$(($size, Self::$function::<$size> as _)),*] } };
    (@ $function:ident, [$flag:ident], $($size:literal),*) => {
        const { &[$(($size, Self::$function::<$size, $flag> as _)),*] }
    };
}

impl<T: Lanes, S: Isa, C: Combine<T>, R: ReduceRow<Plain<T>>> Loops<T, S, C, R> {
    fn hot() -> Choices<TileLoop<T, S>> {
        if const { S::IS_SCALAR } {
            sizes!(8, 4, 2, 1 => hot_tile)
        } else {
            sizes!(8, 7, 6, 5, 4, 3, 2, 1 => hot_tile)
        }
    }

    fn warm() -> Choices<TileLoop<T, S>> {
        if const { S::IS_SCALAR } { sizes!(4, 1 => hot_tile) } else { Self::hot() }
    }

    fn few() -> Choices<TileLoop<T, S>> {
        sizes!(8, 4, 3, 2, 1 => hot_tile)
    }

    fn cold<const SCALED: bool>() -> Choices<TileLoop<T, S>> {
        sizes!(4, 2, 1 => any_tile, SCALED)
    }

    fn swizzles() -> Choices<SwizzleLoop<T, S>> {
        sizes!(4, 2, 1 => swizzle_tile)
    }

    /// # Safety
    /// - The job is valid, and `rows` lie within its graph.
    /// - Each row of its views starts `K - 1` registers and `last_lanes` elements. With `SCALED`,
    ///   one element will do for the right operand.
    unsafe fn any_tile<const K: usize, const SCALED: bool>(
        simd: S,
        job: &FloatAggregation<T>,
        rows: Range<usize>,
        last_lanes: usize,
    ) {
        // SAFETY: the tile is those elements.
        enter!(simd, unsafe {
            job.each_row::<S, C, R, K>(
                simd,
                ContiguousTile::<_, S, SCALED>::new(simd, last_lanes),
                rows,
            )
        });
    }

    /// Short rows of narrow features spend their time on branches, and the more are taken, the less
    /// a predictor learns of the degrees. So the usual call gets a loop with all else compiled out.
    ///
    /// # Safety
    /// - The job is valid, and `rows` lie within its graph.
    /// - Each row of its views starts `K - 1` registers and `last_lanes` elements, but the right
    ///   operand's only one.
    unsafe fn hot_tile<const K: usize>(
        simd: S,
        job: &FloatAggregation<T>,
        rows: Range<usize>,
        last_lanes: usize,
    ) {
        let is_usual = job.prefetch_end == 0
            && job.reduce == R::USUAL
            && (!C::READS_RHS || job.rhs.rows.step == 1)
            && (!C::READS_RHS || S::IS_SCALAR || job.lhs.indices != Indices::POSITIONS);
        let is_whole = last_lanes == Vector::<T, S>::LANES;
        // SAFETY: the usual loops get only the usual job, and `WHOLE` only a full register.
        unsafe {
            if const { K <= 4 } && is_usual && is_whole {
                Self::usual_tile::<K, true>(simd, job, rows, last_lanes)
            } else if const { !S::IS_SCALAR && K == 1 } && is_usual {
                Self::usual_tile::<K, false>(simd, job, rows, last_lanes)
            } else {
                Self::any_tile::<K, true>(simd, job, rows, last_lanes)
            }
        }
    }

    /// # Safety
    /// - The job is valid, and `rows` lie within its graph.
    /// - Each row of its views starts `K - 1` registers and `last_lanes` elements, but the right
    ///   operand's only one.
    /// - If the right operand is read, its rows adjoin, and with SIMD the left one has indices.
    /// - With `WHOLE`, the last register is full.
    #[inline(always)]
    unsafe fn usual_tile<const K: usize, const WHOLE: bool>(
        simd: S,
        job: &FloatAggregation<T>,
        rows: Range<usize>,
        last_lanes: usize,
    ) {
        debug_assert!(!C::READS_RHS || job.rhs.rows.step == 1);
        debug_assert!(!WHOLE || last_lanes == Vector::<T, S>::LANES);
        enter!(simd, {
            let mut job = Aggregation { prefetch_end: 0, reduce: R::USUAL, ..*job };
            // `hot_tile` checked this stride, but not for a copy, whose rows may run any way.
            if C::READS_RHS {
                job.rhs.rows.step = 1;
            }
            let tile = if WHOLE {
                ContiguousTile::<_, S, true>::WHOLE
            } else {
                ContiguousTile::new(simd, last_lanes)
            };
            // SAFETY: the job is as valid as before, and the tile is the same elements.
            unsafe {
                if const { !S::IS_SCALAR } {
                    core::hint::assert_unchecked(
                        !C::READS_RHS || job.lhs.indices != Indices::POSITIONS,
                    );
                    // One copy of the loop for each kind of index, so that no edge asks which it has.
                    let varying = if C::READS_RHS { job.rhs } else { job.lhs };
                    if varying.indices == Indices::POSITIONS {
                        return job.each_row::<S, C, R, K>(simd, tile, rows);
                    }
                }
                job.each_row::<S, C, R, K>(simd, tile, rows)
            }
        });
    }

    /// # Safety
    /// - The job is valid, and `rows` lie within its graph.
    /// - There are `K` swizzles, which were planned for its views.
    unsafe fn swizzle_tile<const K: usize>(
        simd: S,
        job: &FloatAggregation<T>,
        rows: Range<usize>,
        swizzles: &[Swizzle<S>],
    ) {
        debug_assert!(swizzles.len() == K);
        // SAFETY: the slice is that array, and a swizzle lies within the rows that it was planned for.
        enter!(simd, unsafe {
            job.each_row::<S, C, R, K>(simd, *swizzles.as_ptr().cast::<[Swizzle<S>; K]>(), rows)
        });
    }
}
