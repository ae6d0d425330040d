//! Products whose inner axis is too long for one chain of additions.

use core::ops::Range;

use super::Matrix;
use crate::kernel::lanes::Lanes;
use crate::kernel::long_sum::{Tally, parts_of};

/// The rows and the columns of a part of a product.
pub type Region = [Range<usize>; 2];

/// With α = 0 a product has no terms, so its operands are not read. Returns the number of terms, and
/// scales with which `α · 0 + β · old` keeps the sign of an old zero.
#[inline(always)]
pub fn without_zero_factor<T: Lanes>(terms: usize, [alpha, beta]: [T; 2]) -> (usize, [T; 2]) {
    if alpha != T::ZERO {
        (terms, [alpha, beta])
    } else {
        (0, [if beta == T::ZERO { T::ZERO } else { -T::ZERO }, beta])
    }
}

/// `c = α · sums + β · c`, in regions of up to `most` rows and columns, which must fit a tally.
/// `add` takes all the terms of a region, in row-major order, and carries them.
///
/// # Safety
/// `c` must be writable for `lens` rows and columns.
#[inline(never)]
pub(super) unsafe fn by_regions<T: Lanes>(
    c: Matrix<T>,
    lens: [usize; 2],
    most: [usize; 2],
    [alpha, beta]: [T; 2],
    add: &mut dyn FnMut(&Region, &mut Tally<T>),
) {
    let tally = &mut Tally::new();
    for rows in parts_of(0..lens[0], most[0]) {
        for columns in parts_of(0..lens[1], most[1]) {
            tally.restart(rows.len() * columns.len());
            add(&[rows.clone(), columns.clone()], tally);
            let mut sums = tally.totals().iter();
            for row in rows.clone() {
                for (column, &sum) in columns.clone().zip(&mut sums) {
                    let (to, scaled) = (c.from(row, column).first, alpha * sum);
                    // SAFETY: the row and the column are below `lens`.
                    unsafe { *to = if beta == T::ZERO { scaled } else { scaled + beta * *to } };
                }
            }
        }
    }
}
