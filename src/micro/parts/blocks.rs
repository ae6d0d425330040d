//! Copies a block of floats between any two layouts. A transposition goes through the registers.

use super::{Isa, Lanes, Matrix, Vector, enter};
use crate::target::MAX_WORDS;

/// A buffer that starts where a line of the cache does.
#[repr(C, align(64))]
pub struct OnCacheLine<T>(pub T);

/// # Safety
/// - Both matrices have `lens` rows and columns. Those of `to` are writable, and none of the others.
#[inline(never)]
pub unsafe fn copy_block<T: Lanes, S: Isa>(
    simd: S,
    mut from: Matrix<T>,
    mut to: Matrix<T>,
    mut lens: [usize; 2],
) {
    if to.steps[0] == 1 && to.steps[1] != 1 {
        (from, to, lens) = (from.transposed(), to.transposed(), [lens[1], lens[0]]);
    }
    let (lanes, [rows, columns]) = (Vector::<T, S>::LANES, lens);
    // Even mostly idle, a square beats fetching the same far lines again for each row.
    let suits_squares = 4 * columns > lanes && (4 * rows > lanes || from.steps[1] > lanes as isize);
    // SAFETY: whole registers end within the block, and prefixes cover the rest.
    enter!(simd, unsafe {
        if to.steps[1] == 1 && from.steps[1] == 1 {
            let (whole, tail) = (columns / lanes, Vector::<T, S>::prefix(simd, columns % lanes));
            for row in 0..rows {
                let (mut from, mut to) = (from.row(row).first, to.row(row).first);
                for _ in 0..whole {
                    Vector::load(simd, None, from).store(None, to);
                    (from, to) = (from.add(lanes), to.add(lanes));
                    super::stay_rolled::<S>();
                }
                if columns % lanes > 0 {
                    Vector::load(simd, Some(tail), from).store(Some(tail), to);
                }
            }
        } else if to.steps[1] == 1 && from.steps[0] == 1 && suits_squares {
            for column in (0..columns.div_ceil(lanes)).map(|square| square * lanes) {
                for row in (0..rows.div_ceil(lanes)).map(|square| square * lanes) {
                    let (from, to) = (from.from(row, column), to.from(row, column));
                    match [rows - row, columns - column].map(|left| left.min(lanes)) {
                        lens if lens == [lanes; 2] => {
                            turn_square::<T, S, true>(simd, from, to, lens)
                        }
                        lens => turn_square::<T, S, false>(simd, from, to, lens),
                    }
                }
            }
        } else {
            for row in 0..rows {
                let (from, to) = (from.row(row), to.row(row));
                for column in 0..columns {
                    *to.at(column) = *from.at(column);
                }
            }
        }
    });
}

/// # Safety
/// - `from` has these rows and columns, each from 1 to a register's lanes, and with `WHOLE` all of them.
/// - `to` has as many rows and columns, with contiguous rows.
#[inline(always)]
unsafe fn turn_square<T: Lanes, S: Isa, const WHOLE: bool>(
    simd: S,
    from: Matrix<T>,
    to: Matrix<T>,
    [rows, columns]: [usize; 2],
) {
    let across = (!WHOLE).then_some(Vector::<T, S>::prefix(simd, columns));
    // SAFETY: the test and the prefix leave out what is missing.
    unsafe {
        let square = load_rows::<T, S, WHOLE>(simd, from, [rows, columns]);
        for (row, values) in square.iter().enumerate().take(Vector::<T, S>::LANES) {
            if WHOLE || row < rows {
                values.store(across, to.row(row).first);
            }
        }
    }
}

/// A register for each row of a square with contiguous columns. What it lacks holds anything.
///
/// # Safety
/// - `from` has these rows and columns, each from 1 to a register's lanes, and with `WHOLE` all of them.
#[inline(always)]
pub unsafe fn load_rows<T: Lanes, S: Isa, const WHOLE: bool>(
    simd: S,
    from: Matrix<T>,
    [rows, columns]: [usize; 2],
) -> [Vector<T, S>; MAX_WORDS] {
    debug_assert!(from.steps[0] == 1);
    let down = (!WHOLE).then_some(Vector::<T, S>::prefix(simd, rows));
    let mut square = [Vector::zero(simd); MAX_WORDS];
    for (column, values) in square.iter_mut().enumerate().take(Vector::<T, S>::LANES) {
        let first = from.from(0, if WHOLE { column } else { column.min(columns - 1) }).first;
        // SAFETY: a missing column repeats the last, and the prefix leaves out missing rows.
        *values = unsafe { Vector::load(simd, down, first) };
    }
    Vector::transpose(&mut square);
    square
}
