//! Spearman's correlation. The sums are exact integers, so every backend gives the same bits.

use core::cell::Cell;

use super::entry::{index_of, tie_len};
use super::lane::{Order, sort_lane};
use crate::element::{Numeric, Real};
use crate::micro::cores::dispatch;
use crate::micro::parts::{Line, Matrix, enter};
use crate::target::HAS_SIMD;
use crate::{Backend, Direction, NanRank};

/// Two series of `len` samples.
#[derive(Clone, Copy)]
pub struct Pair<X> {
    pub series: [Line<X>; 2],
    pub len: usize,
}

/// Sorts `series`, and returns the entries of the samples where `other` has no NaN either.
///
/// # Safety
/// - Both lines are readable for `entries.len()` elements.
/// - That length is below 2³².
unsafe fn sorted_complete<'a, X: Numeric>(
    backend: Backend,
    [series, other]: [Line<X>; 2],
    entries: &'a mut [u64],
    spare: &mut [u64],
) -> &'a [u64] {
    let order = Order::new(Direction::Ascending, NanRank::Bottom);
    // SAFETY: `sort_lane` asks the same of `series`.
    let nans = unsafe { sort_lane(backend, series, order, entries, spare) };
    let (cells, mut kept) = (Cell::from_mut(&mut *entries).as_slice_of_cells(), 0);
    for next in cells.iter().take(cells.len().saturating_sub(nans)).map(Cell::get) {
        if let Some(slot) = cells.get(kept) {
            slot.set(next);
        }
        // SAFETY: an entry's index is below the length of the lines.
        kept += usize::from(!unsafe { *other.at(index_of(next)) }.is_missing());
    }
    entries.get(..kept).unwrap_or(&[])
}

/// Calls `visit` with each sample's index and twice its average rank's distance from the mean rank.
#[inline(always)]
fn for_each_deviation(entries: &[u64], mut visit: impl FnMut(usize, i64)) {
    let (mut left, mut before) = (entries, 0);
    while let Some((group, rest)) = left.split_at_checked(tie_len(left))
        && !group.is_empty()
    {
        let deviation = (2 * before + group.len()) as i64 - entries.len() as i64;
        group.iter().for_each(|&entry| visit(index_of(entry), deviation));
        (before, left) = (before + group.len(), rest);
    }
}

/// Deviations are below 2³², so this needs no 128-bit multiplication.
#[inline(always)]
fn product(a: i64, b: i64) -> i128 {
    let size = i128::from(u64::from(a.unsigned_abs() as u32) * u64::from(b.unsigned_abs() as u32));
    if (a < 0) == (b < 0) { size } else { -size }
}

/// Writes each sample's deviation, and returns the sum of their squares.
fn store_deviations(entries: &[u64], deviations: &mut [u64]) -> i128 {
    let mut squares = 0;
    for_each_deviation(entries, |index, deviation| {
        squares += product(deviation, deviation);
        if let Some(slot) = deviations.get_mut(index) {
            *slot = deviation as u64;
        }
    });
    squares
}

/// In 32-bit limbs: a C toolchain for a 32-bit target has no routine for this.
fn to_float<T: Real>(sum: i128) -> T {
    let (size, limb) = (sum.unsigned_abs(), T::from_u32(1 << 16) * T::from_u32(1 << 16));
    let limbs = [(size >> 64) as u32, (size >> 32) as u32, size as u32];
    let size = limbs.into_iter().fold(T::ZERO, |high, low| high * limb + T::from_u32(low));
    if sum < 0 { -size } else { size }
}

/// Arranged so that equal ranks give exactly 1, and a constant series 0/0.
fn correlation<T: Real>(products: i128, squares: [i128; 2]) -> T {
    let (least, most) =
        (to_float::<T>(squares[0].min(squares[1])), to_float::<T>(squares[0].max(squares[1])));
    let value = to_float::<T>(products) / least * (least / most).sqrt();
    if value > T::ONE {
        T::ONE
    } else if value < -T::ONE {
        -T::ONE
    } else {
        value
    }
}

impl<X: Numeric> Pair<X> {
    /// `scratch` holds two lanes, and then what speeds up a sort. With less, there is no result.
    ///
    /// # Safety
    /// - Both series are readable for `len` elements.
    /// - `len` is below 2³².
    pub unsafe fn correlate<T: Real>(self, backend: Backend, scratch: &mut [u64]) -> Option<T> {
        let (deviations, rest) = scratch.split_at_mut_checked(self.len)?;
        let (entries, spare) = rest.split_at_mut_checked(self.len)?;
        let [x, y] = self.series;
        // SAFETY: there are `len` entries.
        let x_squares = store_deviations(
            unsafe { sorted_complete(backend, [x, y], entries, spare) },
            deviations,
        );
        let (mut products, mut y_squares) = (0, 0);
        // SAFETY: as above.
        for_each_deviation(
            unsafe { sorted_complete(backend, [y, x], entries, spare) },
            |index, own| {
                y_squares += product(own, own);
                if let Some(&other) = deviations.get(index) {
                    products += product(own, other as i64);
                }
            },
        );
        Some(correlation(products, [x_squares, y_squares]))
    }
}

/// Stands among a channel's deviations for a NaN. Its low half is that of a deviation of 0.
const MISSING: u64 = 1 << 63;

/// Returns nothing, having written nothing, if `scratch` does not hold `channels + 2` series.
///
/// # Safety
/// - `x` is readable for `len` rows of `channels`, and `len` is below 2³².
/// - `out` is writable for `channels` rows and columns.
#[inline(always)]
pub unsafe fn correlate_channels<X: Numeric, T: Real>(
    backend: Backend,
    x: Matrix<X>,
    [len, channels]: [usize; 2],
    out: Matrix<T>,
    scratch: &mut [u64],
) -> Option<()> {
    let channel = |number: usize| Line::new(x.from(0, number).first, x.steps[0]);
    let cell = |row, column| out.from(row, column).first;
    let (table, scratch) = scratch.split_at_mut_checked(len.checked_mul(channels)?)?;
    scratch.get(..len.checked_mul(2)?)?;
    for number in 0..channels {
        let (entries, spare) = scratch.split_at_mut_checked(len)?;
        let deviations = table.get_mut(number * len..(number + 1) * len)?;
        deviations.fill(MISSING);
        // SAFETY: a channel has `len` samples.
        let sorted = unsafe { sorted_complete(backend, [channel(number); 2], entries, spare) };
        store_deviations(sorted, deviations);
    }
    let ranked = |number: usize| table.get(number * len..(number + 1) * len);
    for row in 0..channels {
        let a = ranked(row)?;
        let [a_squares, _] = sums(backend, a, a)?;
        for column in 0..=row {
            let b = ranked(column)?;
            let value = match sums(backend, a, b) {
                Some([products, b_squares]) => correlation(products, [a_squares, b_squares]),
                None => correlate_shared([a, b], scratch)?,
            };
            // SAFETY: `out` has a row and a column for each channel.
            unsafe { (*cell(row, column), *cell(column, row)) = (value, value) };
        }
    }
    Some(())
}

/// Correlates the samples that two channels share, without sorting them again: to drop a sample
/// moves the deviation of each greater one down by 1, and of each lesser one up.
#[inline(never)]
fn correlate_shared<T: Real>([a, b]: [&[u64]; 2], scratch: &mut [u64]) -> Option<T> {
    let len = a.len();
    let (a_moves, b_moves) = scratch.get_mut(..2 * len)?.split_at_mut_checked(len)?;
    // Each tie group has a place of its own, in the order of the groups.
    let place = |deviation: u64| ((deviation as i64 + len as i64 - 1) >> 1) as usize;
    for (own, other, moves) in [(a, b, &mut *a_moves), (b, a, &mut *b_moves)] {
        moves.fill(0);
        let mut balance = 0;
        for (&own, _) in
            own.iter().zip(other).filter(|&(&own, &other)| other == MISSING && own != MISSING)
        {
            *moves.get_mut(place(own))? += 1;
            balance += 1;
        }
        for slot in moves {
            let dropped = *slot as i64;
            (*slot, balance) = ((balance - dropped) as u64, balance - 2 * dropped);
        }
    }
    let (mut products, mut squares) = (0, [0; 2]);
    for (&a, &b) in a.iter().zip(b).filter(|&(&a, &b)| a != MISSING && b != MISSING) {
        let a = a.wrapping_add(*a_moves.get(place(a))?) as i64;
        let b = b.wrapping_add(*b_moves.get(place(b))?) as i64;
        products += product(a, b);
        squares = [squares[0] + product(a, a), squares[1] + product(b, b)];
    }
    Some(correlation(products, squares))
}

/// The sums of `a·b` and of `b·b`, if both miss the same samples.
#[inline(never)]
fn sums(backend: Backend, a: &[u64], b: &[u64]) -> Option<[i128; 2]> {
    let pairs = a.iter().zip(b).map(|(&a, &b)| (a, b));
    // Only in `MISSING` do the two top bits differ.
    let differs = |a: u64, b: u64| (a ^ b) ^ ((a ^ b) << 1);
    // Below 2²¹ samples the sums fit 64 bits, and the loop vectorises.
    let (sums, gaps) = if HAS_SIMD && a.len() < 1 << 21 {
        let add = |sum: i64, a: u64, b: u64| {
            sum.wrapping_add(i64::from(a as i32).wrapping_mul(i64::from(b as i32)))
        };
        let (sums, gaps) = dispatch!(backend, |simd| enter!(
            simd,
            pairs.fold(([0, 0], 0), |([ab, bb], gaps), (a, b)| {
                ([add(ab, a, b), add(bb, b, b)], gaps | differs(a, b))
            })
        ));
        (sums.map(i128::from), gaps)
    } else {
        let add = |sum: i128, a: u64, b: u64| sum + product(a as i64, b as i64);
        pairs.fold(([0, 0], 0), |([ab, bb], gaps), (a, b)| {
            ([add(ab, a, b), add(bb, b, b)], gaps | differs(a, b))
        })
    };
    (gaps & MISSING == 0).then_some(sums)
}
