//! Matrix products: tiles of four by four, and dot products four at a time for what they leave.
//!
//! In the structs that the assembly reads, fields are in its order, and steps in bytes.

use core::ptr::null_mut;

use crate::micro::gemv::MatVec;
use crate::micro::matmul::MatMul;
use crate::micro::parts::{Lanes, Line, Matrix, Precision, Scaled};

#[repr(C)]
struct Strip<T> {
    a: Line<T>,
    b: Line<T>,
    /// Not 0.
    depth: usize,
    /// Null if β is 0.
    old: Line<T>,
    c: Line<T>,
    /// A multiple of four, and not 0.
    columns: usize,
}

#[repr(C)]
struct GeneralStrip<T> {
    strip: Strip<T>,
    /// Of `a` and `b`.
    column_steps: [isize; 2],
    scales: [T; 2],
}

#[repr(C)]
struct DotRows<T> {
    /// Not 0.
    rows: usize,
    y: *mut T,
    column_step: isize,
    x_step: isize,
    a: *mut T,
    /// Null if β is 0.
    old: *mut T,
    x: *mut T,
    columns: usize,
    row_step: isize,
    y_step: isize,
    old_step: isize,
    scales: [T; 2],
}

macro_rules! run {
    ($($file:literal)+, $setting:literal, $job:expr) => {
        call!($setting, $(include_str!($file)),+; inout("r0") $job => _)
    };
}

/// # Safety
/// - The product is valid.
/// - Without `GENERAL`, α is 1, β is 0 or 1, and all rows are contiguous, but for an `a` of one.
/// - `T` is `f32`.
#[inline(always)]
pub unsafe fn multiply<T: Lanes, const GENERAL: bool>(job: &MatMul<Scaled<T>>) {
    let has_rows = !GENERAL || (job.c.steps[1] == 1 && job.old.steps[1] == 1);
    let tiled_rows = if has_rows && job.depth > 0 && job.columns >= 4 { job.rows & !3 } else { 0 };
    // Beside the tiles, or beside nothing in a narrow product, each column is a matrix-vector product.
    let upper_rows = if job.columns < 4 { job.rows } else { tiled_rows };
    // SAFETY: the strips, the columns beside them and the rows below cover the product once.
    unsafe {
        for row in (0..tiled_rows / 4).map(|strip| 4 * strip) {
            strip::<T, GENERAL>(job, row);
        }
        for column in job.columns & !3..if upper_rows > 0 { job.columns } else { 0 } {
            line::<T, GENERAL>(job, 0, column, upper_rows);
        }
        for row in upper_rows..job.rows {
            line::<T, GENERAL>(job, 1, row, job.columns);
        }
    }
}

/// # Safety
/// - The product is valid.
/// - Without `GENERAL`, α is 1, β is 0 or 1, and all rows are contiguous, but for an `a` of one.
/// - `T` is `f32`.
/// - The product has four rows from `row` on, four columns, and some depth.
/// - The rows of `old` and `c` are contiguous.
#[inline(never)]
unsafe fn strip<T: Lanes, const GENERAL: bool>(job: &MatMul<Scaled<T>>, row: usize) {
    debug_assert!(row + 4 <= job.rows && job.columns >= 4 && job.depth > 0);
    let rows =
        |matrix: &Matrix<T>, row| Line::new(matrix.first, matrix.steps[0]).skip(row).in_bytes();
    let mut strip = Strip {
        a: rows(&job.a, row),
        b: rows(&job.b, 0),
        depth: job.depth,
        old: rows(&job.old, row),
        c: rows(&job.c, row),
        columns: job.columns & !3,
    };
    if !job.finish.reads_output() {
        strip.old.first = null_mut();
    }
    // SAFETY: the strip has the steps and scales that its loop needs. That restores the other
    // registers that it uses.
    unsafe {
        if GENERAL {
            let column_steps = [job.a.steps[1].wrapping_mul(4), job.b.steps[1].wrapping_mul(4)];
            let scales = [job.finish.alpha, job.finish.beta];
            run!("tiles.s", ".set GENERAL, 1", &GeneralStrip { strip, column_steps, scales });
        } else {
            run!("tiles.s", ".set GENERAL, 0", &strip);
        }
    }
}

/// Computes the first `len` results of column `index`, or if `along` is 1, of that row.
///
/// # Safety
/// - The product is valid.
/// - Without `GENERAL`, α is 1, β is 0 or 1, and all rows are contiguous, but for an `a` of one.
/// - `T` is `f32`.
/// - The product has those results, at least one.
#[inline(never)]
unsafe fn line<T: Lanes, const GENERAL: bool>(
    job: &MatMul<Scaled<T>>,
    along: usize,
    index: usize,
    len: usize,
) {
    let (along, across) = (along % 2, 1 - along % 2);
    let (a, x) = if along == 0 { (&job.a, &job.b) } else { (&job.b, &job.a) };
    let line = |matrix: &Matrix<T>| {
        Line::new(Line::new(matrix.first, matrix.steps[across]).at(index), matrix.steps[along])
    };
    let product = &MatVec {
        rows: len,
        columns: job.depth,
        a: Line::new(a.first, a.steps[along]),
        column_step: a.steps[across],
        x: line(x),
        y: line(&job.c),
        finish: job.finish,
        streams: 0,
    };
    // SAFETY: this is that part of the product.
    unsafe { dots::<T, GENERAL>(product, line(&job.old)) }
}

/// `y = α·A·x + β·old`, at any steps. `BURSTS` adds a loop for contiguous rows.
///
/// # Safety
/// - The product is valid and has a row, `old` is readable for its rows unless β is 0, and `T` is `f32`.
#[inline(always)]
pub unsafe fn dots<T: Lanes, const BURSTS: bool>(job: &MatVec<Scaled<T>>, old: Line<T>) {
    debug_assert!(job.rows > 0);
    let dots = &DotRows {
        rows: job.rows,
        y: job.y.first,
        column_step: job.column_step.wrapping_mul(4),
        x_step: job.x.in_bytes().step,
        a: job.a.first,
        old: if job.finish.reads_output() { old.first } else { null_mut() },
        x: job.x.first,
        columns: job.columns,
        row_step: job.a.in_bytes().step,
        y_step: job.y.in_bytes().step,
        old_step: old.in_bytes().step,
        scales: [job.finish.alpha, job.finish.beta],
    };
    // SAFETY: the loop covers just the product, and restores the other registers that it uses.
    unsafe {
        if BURSTS { in_bursts(dots) } else { run!("turns.s" "dots.s", ".set BURSTS, 0", dots) }
    }
}

/// # Safety
/// - `dots` describes a valid product.
#[inline(never)]
unsafe fn in_bursts<T: Lanes>(dots: &DotRows<T>) {
    // SAFETY: the loop covers just the product, and restores the other registers that it uses.
    unsafe { run!("turns.s" "dots.s", ".set BURSTS, 1", dots) }
}
