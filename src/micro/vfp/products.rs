//! Matrix products: tiles of four by four, and dot products four at a time for what they leave.

use core::arch::asm;
use core::mem::MaybeUninit;

use crate::micro::gemv::MatVec;
use crate::micro::matmul::MatMul;
use crate::micro::parts::*;

/// What `tiles.s` reads, in its order. Steps are in bytes.
#[repr(C)]
struct Strip<T> {
    a: Line<T>,
    b: Line<T>,
    depth: usize,
    /// Null if `beta` is 0.
    old: Line<T>,
    c: Line<T>,
    /// A multiple of four, and not 0.
    columns: usize,
    column_steps: [isize; 2],
    scales: [T; 2],
}

macro_rules! tiles {
    ($strip:expr, general: $general:literal) => {
        asm!(
            concat!(".set GENERAL, ", $general),
            include_str!("tiles.s"),
            in("r0") $strip,
            clobber_abi("C"),
            options(raw),
        )
    };
}

/// # Safety
/// - As for `Core::multiply`, and `T` is `f32`.
#[inline(always)]
pub unsafe fn multiply<T: Lanes, const GENERAL: bool>(job: &MatMul<Scaled<T>>) {
    let MatMul { rows, depth, columns, a, b, old, c, finish } = job;
    let has_tiles =
        *depth > 0 && *columns >= 4 && (!GENERAL || (c.steps[1] == 1 && old.steps[1] == 1));
    let [tiled_rows, tiled_columns] = if has_tiles { [rows & !3, columns & !3] } else { [0, 0] };
    let lines =
        |matrix: &Matrix<T>, row| Line::new(matrix.from(row, 0).first, matrix.steps[0]).in_bytes();
    let mut row = 0;
    while row < tiled_rows {
        let strip = &Strip {
            a: lines(a, row),
            b: lines(b, 0),
            depth: *depth,
            old: if finish.reads_output() { lines(old, row) } else { Line::NONE },
            c: lines(c, row),
            columns: tiled_columns,
            column_steps: if GENERAL {
                [a.steps[1].wrapping_mul(4), b.steps[1].wrapping_mul(4)]
            } else {
                [0; 2]
            },
            scales: if GENERAL { [finish.alpha, finish.beta] } else { [T::ZERO; 2] },
        };
        // SAFETY: the strip is four rows of the product, with the steps and scales that the loop
        // needs. That restores the other registers that it uses.
        unsafe { if GENERAL { tiles!(strip, general: 1) } else { tiles!(strip, general: 0) } }
        row += 4;
    }

    // The columns beside the tiles, and then the rows below them, as columns of the transpose.
    let mut column = tiled_columns;
    let by_columns = if has_tiles {
        tiled_rows
    } else if *columns < 4 {
        *rows
    } else {
        0
    };
    row = by_columns;
    loop {
        let is_column = by_columns > 0 && column < *columns;
        if !is_column && row == *rows {
            return;
        }
        let (at, along) = if is_column { ([0, column], 0) } else { ([row, 0], 1) };
        let line =
            |matrix: &Matrix<T>| Line::new(matrix.from(at[0], at[1]).first, matrix.steps[along]);
        let (lines, vector, len) = if is_column { (a, b, by_columns) } else { (b, a, *columns) };
        let x = if is_column { vector.from(0, column) } else { vector.from(row, 0) };
        let product = MatVec {
            rows: len,
            columns: *depth,
            a: Line::new(lines.first, lines.steps[along]),
            column_step: lines.steps[1 - along],
            x: Line::new(x.first, x.steps[along]),
            y: line(c),
            finish: *finish,
            streams: 0,
        };
        // SAFETY: this is one row or column of the product.
        unsafe { dots::<T, GENERAL>(&product, line(old)) };
        if is_column { column += 1 } else { row += 1 }
    }
}

/// `y = α·A·x + β·old`, at any steps. `BURSTS` adds a loop for contiguous rows.
///
/// # Safety
/// - The product is valid, `old` is readable for its rows unless `β` is 0, and `T` is `f32`.
#[inline(never)]
pub unsafe fn dots<T: Lanes, const BURSTS: bool>(job: &MatVec<Scaled<T>>, old: Line<T>) {
    let (mut x, mut sums) = (job.x.first, MaybeUninit::<[T; 4]>::uninit());
    let (mut line, mut old, mut y, mut left) = (job.a, old, job.y, job.rows);
    let (repeated, reads_old) = (&mut MaybeUninit::<[T; 8]>::uninit(), job.finish.reads_output());
    // SAFETY: past the last row the loop reads that row again. It writes all four sums, and only
    // those of rows are stored.
    unsafe {
        if BURSTS && job.x.step == 0 && job.columns > 0 {
            x = repeated.write([*x; 8]).as_mut_ptr();
        }
        while left > 0 {
            let clamped = |index: usize| line.at(index.min(left - 1));
            let lines = [line.first, clamped(1), clamped(2), clamped(3)];
            line = line.skip(4);
            macro_rules! four_dots {
                ($bursts:literal $(, $clobbered:tt)*) => {
                    asm!(
                        concat!(".set BURSTS, ", $bursts),
                        include_str!("dots.s"),
                        in("r0") lines[0], in("r1") lines[1], in("r2") lines[2], in("r3") lines[3],
                        inout("r4") x => _, inout("r5") job.columns => _,
                        in("r8") job.column_step.wrapping_mul(4), in("r9") job.x.in_bytes().step,
                        in("r10") sums.as_mut_ptr(),
                        $(out($clobbered) _,)*
                        clobber_abi("C"),
                        options(raw, nostack),
                    )
                };
            }
            if BURSTS {
                four_dots!(1, "d8", "d9", "d10", "d11", "d12", "d13")
            } else {
                four_dots!(0)
            }
            for &sum in sums.assume_init_ref().iter().take(left) {
                let scaled = sum * job.finish.alpha;
                *y.first = if reads_old { *old.first * job.finish.beta + scaled } else { scaled };
                (y, old, left) = (y.skip(1), old.skip(1), left - 1);
            }
        }
    }
}


